// Playing, scrubbing and the review's buttons. Until this starts, the page is a small film and its text.

const byId = id => document.getElementById(id);
const SPEEDS = [1, 2, 0.1, 0.25, 0.5];
const FRAME_S = 1 / 60;
const MOST_PIXELS = 2.5e6;
const prefersStill = matchMedia("(prefers-reduced-motion: reduce)").matches;

function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

class Player {
  constructor(reel, canvas, renderer) {
    Object.assign(this, { reel, canvas, renderer, speed: 1, playing: false, lastFrame: null, asked: false });
    this.orbit = new Orbit(canvas, { yaw: reel.yaw, pitch: reel.pitch }, () => this.redraw());
    this.open(reel.game);
    if (prefersStill) this.pauseAt(this.duration);
    new ResizeObserver(() => this.redraw()).observe(canvas);
  }

  get duration() { return this.clip.chapters[this.clip.chapters.length - 1].end; }

  // A clip plays. A moment is a marked still of the real game, which goes once the time changes.
  open(view) {
    this.moment = view.chapters ? null : view;
    this.clip = view.chapters ? view : this.reel.game;
    this.time = view.chapters ? view.start : view.time;
    this.playing = !this.moment;
    this.scene = this.lastFrame = null;
    byId("timeline").max = this.duration;
    byId("bars").replaceChildren(...this.clip.chapters.slice(1).map((chapter, index) => {
      const bar = document.createElement("i"), start = this.clip.chapters[index].end;
      bar.className = chapter.tone + (chapter.flagged ? " flagged" : "");
      bar.style.left = `${100 * start / this.duration}%`;
      bar.style.width = `${100 * (chapter.end - start) / this.duration}%`;
      bar.style.height = `${16 + 84 * chapter.bar}%`;
      return bar;
    }));
    this.redraw();
  }

  seek(time) {
    this.time = clamp(time, 0, this.duration);
    this.moment = this.scene = null;
    this.redraw();
  }

  pauseAt(time) {
    this.playing = false;
    this.seek(time);
  }

  toggle() {
    this.playing = !this.playing;
    this.lastFrame = null;
    this.seek(this.playing && this.time >= this.duration ? 0 : this.time);
  }

  step(way) {
    const ends = this.clip.chapters.map(chapter => chapter.end);
    const ahead = ends.filter(end => (end - this.time) * way > 1e-6);
    this.pauseAt(ahead[way > 0 ? 0 : ahead.length - 1] ?? this.time);
  }

  nextSpeed() {
    this.speed = SPEEDS[(SPEEDS.indexOf(this.speed) + 1) % SPEEDS.length];
    this.redraw();
  }

  redraw() {
    if (!this.asked) requestAnimationFrame(now => this.frame(now));
    this.asked = true;
  }

  frame(now) {
    // A tab that was hidden goes on from where it was.
    const elapsed = Math.min((now - (this.lastFrame ?? now)) / 1000, 0.25);
    if (this.playing) {
      this.seek(this.time + elapsed * this.speed);
      this.playing = this.time < this.duration;
    }
    const chapter = this.clip.chapters.find(each => each.end >= this.time);
    const gliding = this.orbit.follow((this.moment ?? chapter).framing, prefersStill ? Infinity : elapsed);
    this.describe(chapter);
    this.draw();
    this.asked = false;
    this.lastFrame = this.playing || gliding ? now : null;
    if (this.playing || gliding) this.redraw();
  }

  draw() {
    const canvas = this.canvas, area = canvas.clientWidth * canvas.clientHeight;
    if (!area || !this.renderer) return;
    const density = Math.min(devicePixelRatio, 2, Math.sqrt(MOST_PIXELS / area));
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map(side => Math.round(side * density));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    this.scene ??= this.moment ? sceneAt(this.moment, 0) : sceneAt(this.clip, this.time);
    this.renderer.draw(this.scene, this.orbit.shot());
  }

  describe(chapter) {
    const { clip, moment, reel: { texts, views, game } } = this;
    const caption = moment?.caption ?? (this.time >= clip.endingFrom ? clip.ending : chapter.caption);
    write(byId("caption"), caption);
    write(byId("note"), (moment ?? chapter).note);
    write(byId("label"), clip.label);
    write(byId("speed"), texts.times.replace("{speed}", this.speed.toLocaleString(document.documentElement.lang)));
    byId("real_game").hidden = clip === game;
    byId("play").classList.toggle("playing", this.playing);
    byId("play").setAttribute("aria-label", this.playing ? texts.pause : texts.play);
    byId("note").setAttribute("aria-live", this.playing ? "off" : "polite");
    byId("timeline").value = this.time;
    byId("timeline").setAttribute("aria-valuetext", caption);
    byId("playhead").style.left = `${100 * this.time / (this.duration || 1)}%`;
    for (const button of document.querySelectorAll("[data-view]")) {
      button.setAttribute("aria-pressed", views[button.dataset.view] === (moment ?? clip));
    }
    for (const button of document.querySelectorAll("[data-move]")) {
      button.setAttribute("aria-current", game.chapters[button.dataset.move] === chapter);
    }
  }
}

function connectButtons(player) {
  const clicks = {
    play: () => player.toggle(),
    back: () => player.step(-1),
    on: () => player.step(1),
    speed: () => player.nextSpeed(),
    reset_view: () => player.orbit.reset(),
    real_game: () => {
      player.open(player.reel.game);
      player.pauseAt(player.duration);
      byId("play").focus();
    },
  };
  for (const [id, act] of Object.entries(clicks)) byId(id).addEventListener("click", act);
  for (const button of document.querySelectorAll("[data-view], [data-move]")) {
    button.addEventListener("click", () => {
      const { view, move } = button.dataset, { views, game } = player.reel;
      player.open(views[view] ?? game);
      if (button.id === "why") player.orbit.reset();  // its left and right are as seen from the front
      if (move) player.pauseAt(game.chapters[move].end);
      byId("player").scrollIntoView({ block: "start", behavior: prefersStill ? "auto" : "smooth" });
    });
  }
}

// The slider itself serves keys and screen readers, as on an iPhone only its thumb would take a finger.
function connectTimeline(player) {
  const track = byId("track");
  const scrub = event => {
    const box = track.getBoundingClientRect();
    player.pauseAt(player.duration * (event.clientX - box.left) / box.width);
  };
  track.addEventListener("pointerdown", event => {
    track.setPointerCapture(event.pointerId);
    scrub(event);
  });
  track.addEventListener("pointermove", event => track.hasPointerCapture(event.pointerId) && scrub(event));
  byId("timeline").addEventListener("input", event => player.pauseAt(event.target.valueAsNumber));
}

function connectKeys(player) {
  const orbit = player.orbit;
  const along = way => event => event.shiftKey ? player.pauseAt(player.time + way * FRAME_S) : player.step(way);
  const keys = {
    " ": () => player.toggle(),
    arrowleft: along(-1),
    arrowright: along(1),
    home: () => player.pauseAt(0),
    end: () => player.pauseAt(player.duration),
    s: () => player.nextSpeed(),
    i: () => orbit.turn(0, 6),
    k: () => orbit.turn(0, -6),
    j: () => orbit.turn(-10, 0),
    l: () => orbit.turn(10, 0),
    "+": () => orbit.magnify(1.15),
    "=": () => orbit.magnify(1.15),
    "-": () => orbit.magnify(1 / 1.15),
    1: () => orbit.reset(),
  };
  addEventListener("keydown", event => {
    // A Russian or Greek letter stands for the Latin one that has its place.
    const name = /[^\p{Script=Latin}\p{ASCII}]/u.test(event.key) ? event.code.replace("Key", "") : event.key;
    const act = keys[name.toLowerCase()];
    if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (!(event.repeat && event.key === " ")) act(event);
  });
  // Space never presses the button that has the focus, which some browsers do as it comes up. Enter does.
  addEventListener("keyup", event => event.key === " " && event.preventDefault());
}

// Unseen copies of the words give their place the height of the longest, at any width and in any language.
function reserveRoomForWords({ game, views }) {
  const shown = byId("words").firstElementChild;
  const copies = [game, ...views].filter(Boolean).flatMap(view => {
    const ending = view.chapters && { ...view.chapters[view.chapters.length - 1], caption: view.ending };
    return (ending ? [...view.chapters, ending] : [view]).map(({ caption, note }) => {
      const copy = shown.cloneNode(true);
      [view.label ?? "", caption, note].forEach((text, index) => {
        copy.children[index].removeAttribute("id");
        copy.children[index].textContent = text;
      });
      return copy;
    });
  });
  byId("words").replaceChildren(shown, ...copies);
}

async function start() {
  const canvas = document.querySelector("canvas"), gl = canvas.getContext("webgl2", { alpha: false });
  if (!gl) return;
  const reel = readReel(byId("reel").textContent);
  const images = await Promise.all(reel.textures.map(src => new Promise((onload, onerror) => {
    const image = Object.assign(new Image(), { onload: () => onload(image), onerror, src });
  })));
  const player = new Player(reel, canvas, new Renderer(gl, reel, images));
  // A phone takes the graphics away from a page that is in the background.
  canvas.addEventListener("webglcontextlost", event => {
    event.preventDefault();
    player.renderer = null;
  });
  canvas.addEventListener("webglcontextrestored", () => {
    player.renderer = new Renderer(gl, reel, images);
    player.redraw();
  });
  // Or Chromium takes a quick drag for a fling, and spends the next tap on stopping it.
  for (const dragged of [canvas, byId("track")]) {
    dragged.addEventListener("touchmove", event => event.preventDefault(), { passive: false });
  }
  reserveRoomForWords(reel);
  connectButtons(player);
  connectTimeline(player);
  connectKeys(player);
  document.body.classList.add("running");
}

document.body.classList.remove("running");  // a browser may have saved the page as it ran
start();
