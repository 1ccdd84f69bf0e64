// The camera. The film says what to look at, and fingers, mouse and keys say from where.

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
const HALF_VIEW = Math.tan(Math.PI / 12);  // across the picture's shorter side
const GLIDE_S = 0.22;

class Orbit {
  constructor(canvas, home, onChange) {
    Object.assign(this, { canvas, home, onChange, fingers: new Map(), framing: null });
    Object.assign(this, home, { zoom: 1 });
    canvas.addEventListener("pointerdown", event => {
      canvas.setPointerCapture(event.pointerId);
      this.fingers.set(event.pointerId, [event.clientX, event.clientY]);
    });
    canvas.addEventListener("pointermove", event => this.drag(event));
    for (const name of ["pointerup", "pointercancel"]) {
      canvas.addEventListener(name, event => this.fingers.delete(event.pointerId));
    }
    canvas.addEventListener("wheel", event => {
      event.preventDefault();
      this.magnify(Math.exp(-clamp(event.deltaY * (event.deltaMode ? 30 : 1), -100, 100) / 600));
    }, { passive: false });
  }

  drag(event) {
    const from = this.fingers.get(event.pointerId), to = [event.clientX, event.clientY];
    if (!from) return;
    const other = [...this.fingers.values()].find(finger => finger !== from);
    this.fingers.set(event.pointerId, to);
    const gap = point => Math.max(Math.hypot(...minus(point, other)), 1);
    if (other) this.magnify(gap(to) / gap(from));
    else this.turn((from[0] - to[0]) * 0.4, (to[1] - from[1]) * 0.3);
  }

  turn(yaw, pitch) {
    this.yaw += yaw;
    this.pitch = clamp(this.pitch + pitch, 2, 90);
    this.onChange();
  }

  magnify(factor) {
    this.zoom = clamp(this.zoom * factor, 0.35, 4);
    this.onChange();
  }

  reset() {
    Object.assign(this, this.home, { zoom: 1 });
    this.onChange();
  }

  // Glides toward a framing, and says whether there is further to go.
  follow(framing, elapsed) {
    const goal = framing.flat(), gaps = minus(this.framing ?? goal, goal);
    const left = times(gaps, Math.exp(-elapsed / GLIDE_S)), isFar = left.some(gap => Math.abs(gap) > 0.15);
    this.framing = isFar ? goal.map((part, index) => part + left[index]) : goal;
    return isFar;
  }

  shot() {
    const { clientWidth: width, clientHeight: height } = this.canvas, shorter = Math.min(width, height);
    const halfWidth = HALF_VIEW * width / shorter, halfHeight = HALF_VIEW * height / shorter;
    const distance = Math.max(this.framing[3] / halfWidth, this.framing[4] / halfHeight) / this.zoom;
    const [[sin, cos], [rise, run]] = [this.yaw, this.pitch]
      .map(degrees => [Math.sin(degrees * Math.PI / 180), Math.cos(degrees * Math.PI / 180)]);
    const axes = [[cos, sin, 0], [-sin * rise, cos * rise, run], [sin * run, -cos * run, rise]];
    const eye = axes[2].map((part, axis) => this.framing[axis] + part * distance);
    return { axes, eye, distance, halfWidth, halfHeight, pixelAngle: 2 * HALF_VIEW / Math.max(shorter, 560) };
  }
}
