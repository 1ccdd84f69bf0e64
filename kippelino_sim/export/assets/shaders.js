// The window's lamp and pool of light, with softer shadows. Light adds up linearly, before gamma.

function shaderSources(light) {
  const constants = Object.entries(light).map(([name, parts]) => `const vec3 ${name} = vec3(${parts});`).join("");
  const posed = `
    layout(location = 0) in vec3 position;
    layout(location = 1) in vec3 normal;
    layout(location = 2) in vec2 uv;
    uniform vec4 place, quat;
    uniform mat4 matrix;
    vec3 turned(vec3 v) { return v + 2.0 * cross(quat.xyz, cross(quat.xyz, v) + quat.w * v); }
    vec3 placed() { return turned(position * place.w) + place.xyz; }`;
  const shaded = `${constants}
    uniform highp sampler2DShadow lampMap, floorMap;
    uniform mat4 lampMatrix, floorMatrix;
    uniform sampler2D picture;
    uniform vec4 eye;  // and the scene's radius
    out vec4 colour;
    // The share of a spiral of samples that is open. Each goes a little deeper by "sink".
    float openness(highp sampler2DShadow map, mat4 into, vec3 at, float spread, float sink) {
      vec3 spot = (into * vec4(at, 1.0)).xyz * 0.5 + 0.5;
      if (any(greaterThan(abs(spot - 0.5), vec3(0.49)))) return 1.0;
      float sum = 0.0;
      for (float n = 0.5; n < 12.0; n++) {
        vec2 aside = vec2(cos(n * 2.4), sin(n * 2.4)) * sqrt(n / 12.0) * spread;
        sum += textureLod(map, spot + vec3(aside, sink * n), 0.0);
      }
      return sum / 12.0;
    }`;
  return {
    depth: [`${posed} void main() { gl_Position = matrix * vec4(placed(), 1.0); }`, "void main() {}"],
    piece: [
      `${posed}
      out vec3 at, facing;
      out vec2 texel;
      void main() {
        at = placed();
        facing = turned(normal);
        texel = uv;
        gl_Position = matrix * vec4(at, 1.0);
      }`,
      `${shaded}
      uniform vec4 tint, glow;
      in vec3 at, facing;
      in vec2 texel;
      void main() {
        vec3 n = normalize(facing);
        float lit = openness(lampMap, lampMatrix, at + n * eye.w * 0.004, 0.0016, 0.0);
        vec3 light = mix(BOUNCE, SKY, n.z * 0.5 + 0.5) + LAMP * lit * max(dot(n, TO_LAMP), 0.0);
        float shine = pow(max(dot(n, normalize(normalize(eye.xyz - at) + TO_LAMP)), 0.0), 32.0);
        vec3 paint = mix(texture(picture, texel, -0.4).rgb * tint.rgb, glow.rgb, glow.a);
        colour = vec4(paint * sqrt(light) + shine * lit * 0.06, tint.a);
      }`,
    ],
    ground: [
      `layout(location = 0) in vec3 position;
      uniform mat4 matrix;
      out vec3 at;
      void main() { at = position; gl_Position = matrix * vec4(at, 1.0); }`,
      `${shaded}
      uniform vec4 dusk, tile;  // with the opacity; and with the radii of the pool and of a round table
      in vec3 at;
      void main() {
        vec3 paint = texture(picture, at.xy / tile.xy + vec2(0.5, 0.37), -0.4).rgb;
        float lit = openness(lampMap, lampMatrix, at, 0.004, 0.0);
        float clear = openness(floorMap, floorMatrix, at, 0.011, 0.0009);
        paint *= sqrt(SKY + LAMP * TO_LAMP.z * (0.08 + 0.92 * lit)) * (0.62 + 0.38 * clear);
        float pool = max(1.03 / (1.0 + dot(at.xy, at.xy) / (tile.z * tile.z)) - 0.03, 0.0);
        colour = vec4(mix(dusk.rgb, paint, pool), mix(1.0, dusk.a, pool));
        if (tile.w > 0.0) {
          // The table's side shows where a ray that misses its top meets its underside.
          float top = length(at.xy) / tile.w, under = length(at.xy + (at.xy - eye.xy) * 0.07 * tile.w / eye.z) / tile.w;
          float onTop = clamp((1.0 - top) / fwidth(top), 0.0, 1.0), onSide = clamp((1.0 - under) / fwidth(under), 0.0, 1.0);
          float brightness = mix(1.06 - 0.2 * top * top, 1.15, smoothstep(0.975, 0.98, top));
          colour = vec4(paint * mix(0.5, brightness, onTop), top < 2.0 ? max(onTop, onSide) : 0.0);
        }
      }`,
    ],
    panorama: [
      `uniform vec4 part;  // left, top, width and height
      out vec2 texel;
      void main() {
        vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
        texel = part.xy + vec2(corner.x, 1.0 - corner.y) * part.zw;
        gl_Position = vec4(corner * 2.0 - 1.0, 0.99999, 1.0);
      }`,
      "uniform sampler2D picture; in vec2 texel; out vec4 colour; void main() { colour = texture(picture, texel); }",
    ],
    overlay: [
      `layout(location = 0) in vec3 position;
      layout(location = 1) in vec4 along;  // and the pixels to the side
      uniform mat4 matrix;
      uniform vec4 eye;  // and a pixel's angle
      void main() {
        vec3 toEye = eye.xyz - position, across = cross(along.xyz, toEye);
        across *= along.w * eye.w * length(toEye) / max(length(across), 1e-9);
        gl_Position = matrix * vec4(position + across + toEye * 0.0012, 1.0);
      }`,
      "uniform vec4 paint; out vec4 colour; void main() { colour = paint; }",
    ],
  };
}
