// Draws a scene with WebGL 2. Millimetres, z up, colours from 0 to 255.

const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const minus = (a, b) => a.map((part, axis) => part - b[axis]);
const times = (vector, factor) => vector.map(part => part * factor);
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
const matrixOfRows = rows => [0, 1, 2, 3].flatMap(column => rows.map(row => row[column]));

// Into a cube from -1 to 1 that looks along a direction.
function parallelMatrix(direction, radius) {
  const aside = cross([0, 1, 0], direction), right = times(aside, 1 / Math.hypot(...aside));
  const rows = [right, cross(direction, right), times(direction, 1 / 3)];
  return matrixOfRows([...rows.map(row => [...times(row, 1 / radius), 0]), [0, 0, 0, 1]]);
}

function cameraMatrix({ axes, eye, distance, halfWidth, halfHeight }) {
  const [right, up, back] = axes.map(axis => [...axis, -dot(axis, eye)]);
  const near = distance / 8, far = distance * 60;
  const depth = times(back, (far + near) / (near - far));
  depth[3] += 2 * far * near / (near - far);
  return matrixOfRows([times(right, 1 / halfWidth), times(up, 1 / halfHeight), depth, times(back, -1)]);
}

// Seven numbers a corner: the position, the way along a line, and the pixels to its side.
function overlayCorners({ points, width }) {
  if (!width) {
    const middle = [0, 1, 2].map(axis => points.reduce((sum, point) => sum + point[axis], 0) / points.length);
    const fan = points.flatMap((point, index) => [middle, point, points[(index + 1) % points.length]]);
    return fan.flatMap(point => [...point, 0, 0, 0, 0]);
  }
  return points.slice(1).flatMap((end, index) => {
    const start = points[index], along = minus(end, start);
    const corners = [[start, -1], [end, -1], [end, 1], [start, -1], [end, 1], [start, 1]];
    return corners.flatMap(([point, side]) => [...point, ...along, side * width / 2]);
  });
}

class Renderer {
  constructor(gl, reel, images) {
    this.gl = gl;
    this.reel = reel;
    this.programs = {};
    for (const [name, sources] of Object.entries(shaderSources(reel.light))) {
      this.programs[name] = this.link(sources);
    }
    this.textures = images.map(image => this.texture(image));
    this.models = reel.models.map(model => this.mesh(model.vertices, [3, 3, 2], model.faces));
    const corners = [[-1, -1], [1, -1], [1, 1], [-1, -1], [1, 1], [-1, 1]];
    this.ground = this.mesh(corners.flatMap(corner => [...times(corner, 12 * reel.radius), -0.02]), [3]);
    this.overlays = new Map();
    this.lamp = this.depthMap(1, 2048, parallelMatrix(times(reel.light.TO_LAMP, -1), reel.radius * 1.2));
    this.floor = this.depthMap(2, 512, parallelMatrix([0, 0, 1], reel.radius * 1.2));
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
  }

  link(sources) {
    const gl = this.gl, program = gl.createProgram();
    [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].forEach((kind, index) => {
      const shader = gl.createShader(kind);
      gl.shaderSource(shader, `#version 300 es\nprecision highp float;\n${sources[index]}`);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    });
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(gl.getProgramInfoLog(program));
    gl.useProgram(program);
    gl.uniform1i(gl.getUniformLocation(program, "lampMap"), 1);
    gl.uniform1i(gl.getUniformLocation(program, "floorMap"), 2);
    return { program, places: {} };
  }

  texture(image) {
    const gl = this.gl, texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, image);
    gl.generateMipmap(gl.TEXTURE_2D);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_LINEAR);
    const slanted = gl.getExtension("EXT_texture_filter_anisotropic");
    if (slanted) gl.texParameterf(gl.TEXTURE_2D, slanted.TEXTURE_MAX_ANISOTROPY_EXT, 4);
    return texture;
  }

  mesh(numbers, widths, faces) {
    const gl = this.gl, array = gl.createVertexArray(), stride = widths.reduce((sum, width) => sum + width);
    gl.bindVertexArray(array);
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(numbers), gl.STATIC_DRAW);
    let offset = 0;
    widths.forEach((width, location) => {
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, width, gl.FLOAT, false, 4 * stride, 4 * offset);
      offset += width;
    });
    if (faces) {
      gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
      gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, new Uint32Array(faces), gl.STATIC_DRAW);
    }
    return () => {
      gl.bindVertexArray(array);
      if (faces) gl.drawElements(gl.TRIANGLES, faces.length, gl.UNSIGNED_INT, 0);
      else gl.drawArrays(gl.TRIANGLES, 0, numbers.length / stride);
    };
  }

  depthMap(unit, side, matrix) {
    const gl = this.gl, texture = gl.createTexture(), target = gl.createFramebuffer();
    gl.activeTexture(gl.TEXTURE0 + unit);
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.DEPTH_COMPONENT24, side, side);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
    gl.bindFramebuffer(gl.FRAMEBUFFER, target);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, texture, 0);
    gl.activeTexture(gl.TEXTURE0);
    return { target, side, matrix };
  }

  use(name, uniforms) {
    this.current = this.programs[name];
    this.gl.useProgram(this.current.program);
    this.set(uniforms);
  }

  set(uniforms) {
    const gl = this.gl, { program, places } = this.current;
    for (const [name, value] of Object.entries(uniforms)) {
      if (!(name in places)) places[name] = gl.getUniformLocation(program, name);
      if (value.length === 16) gl.uniformMatrix4fv(places[name], false, value);
      else gl.uniform4fv(places[name], value);
    }
  }

  drawItems(items) {
    for (const { track, at, quat, glow } of items) {
      const tint = [...times(track.tint, 1 / 255), track.opacity];
      this.set({ place: [...at, track.scale], quat, tint, glow: times(glow, 1 / 255) });
      this.gl.bindTexture(this.gl.TEXTURE_2D, this.textures[this.reel.models[track.model].texture]);
      this.models[track.model]();
    }
  }

  drawOverlays(overlays, uniforms) {
    this.use("overlay", uniforms);
    this.gl.disable(this.gl.CULL_FACE);
    for (const overlay of overlays) {
      if (!this.overlays.has(overlay)) this.overlays.set(overlay, this.mesh(overlayCorners(overlay), [3, 4]));
      this.set({ paint: times(overlay.colour, 1 / 255) });
      this.overlays.get(overlay)();
    }
    this.gl.enable(this.gl.CULL_FACE);
  }

  drawShadows(items) {
    const gl = this.gl;
    gl.disable(gl.CULL_FACE);
    for (const { target, side, matrix } of [this.lamp, this.floor]) {
      gl.bindFramebuffer(gl.FRAMEBUFFER, target);
      gl.viewport(0, 0, side, side);
      gl.clear(gl.DEPTH_BUFFER_BIT);
      this.use("depth", { matrix });
      // What has sunk casts no shadow on the water.
      this.drawItems(items.filter(item => item.track.casts && item.at[2] > -this.reel.radius / 12));
    }
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.enable(gl.CULL_FACE);
  }

  // A backcloth, whose horizon stays just over the table's far edge.
  drawPanorama({ axes: [right, up, back], eye, halfWidth, halfHeight }) {
    const gl = this.gl, { texture, size, sky, horizon } = this.reel.panorama;
    const toEdge = minus(times([-right[1], right[0], 0], this.reel.ground.table), eye);
    const edge = 0.5 - dot(up, toEdge) / Math.max(-dot(back, toEdge), 1e-6) / halfHeight / 2;
    const top = sky - Math.min(Math.max(edge - horizon, -0.19), sky - 0.01), width = halfWidth / halfHeight / size[0];
    const left = -Math.atan2(right[1], right[0]) / (2 * Math.PI) - width / 2;
    this.use("panorama", { part: [left, top / size[1], width, 1 / size[1]] });
    gl.bindTexture(gl.TEXTURE_2D, this.textures[texture]);
    gl.drawArrays(gl.TRIANGLE_STRIP, 0, 4);
  }

  draw(scene, shot) {
    const gl = this.gl, { ground, radius } = this.reel, matrix = cameraMatrix(shot);
    const dusk = times(ground.dusk, 1 / 255);
    const lit = { matrix, lampMatrix: this.lamp.matrix, floorMatrix: this.floor.matrix, eye: [...shot.eye, radius] };
    const flat = { matrix, eye: [...shot.eye, shot.pixelAngle] };
    gl.enable(gl.DEPTH_TEST);
    gl.depthMask(true);
    gl.disable(gl.BLEND);
    if (scene !== this.shadowed) this.drawShadows(scene.items);
    this.shadowed = scene;
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.clearColor(...dusk, 1);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    this.use("piece", lit);
    this.drawItems(scene.items.filter(item => item.track.opacity === 1));
    gl.enable(gl.BLEND);
    gl.depthMask(false);
    if (this.reel.panorama) this.drawPanorama(shot);
    this.use("ground", { ...lit, dusk: [...dusk, ground.opacity], tile: [...ground.tile, ground.pool, ground.table] });
    gl.bindTexture(gl.TEXTURE_2D, this.textures[ground.texture]);
    this.ground();
    this.drawOverlays(scene.overlays.filter(overlay => !overlay.onTop), flat);
    this.use("piece", lit);
    this.drawItems(scene.items.filter(item => item.track.opacity < 1).sort((a, b) => a.at[2] - b.at[2]));
    gl.disable(gl.DEPTH_TEST);
    this.drawOverlays(scene.overlays.filter(overlay => overlay.onTop), flat);
  }
}
