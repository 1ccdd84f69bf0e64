"""GLSL, as pairs of vertex and fragment shader."""

from kippelino_sim.render.scene import FROM_THE_LEFT, LIGHT, OVERLAY_LIFT, POOL_RADII

_LIGHT = "".join(
    f"const vec3 {name} = vec3({x:.5f}, {y:.5f}, {z:.5f});\n" for name, (x, y, z) in LIGHT.items()
)
_LIGHT += f"const float FROM_THE_LEFT = {FROM_THE_LEFT:.5f};\n"

_POSED = """
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
uniform vec4 item[4];  // centre and scale, quaternion, tint and opacity, glow
uniform mat4 matrix;
vec3 turned(vec3 v) { return v + 2.0 * cross(item[1].xyz, cross(item[1].xyz, v) + item[1].w * v); }
vec3 placed() { return turned(position * item[0].w) + item[0].xyz; }
"""

SILHOUETTE = (
    _POSED + "void main() { gl_Position = matrix * vec4(placed(), 1.0); }",
    "out vec4 colour; void main() { colour = vec4(1.0); }",
)

PIECE = (
    _LIGHT
    + _POSED
    + """
uniform mat4 lamp_matrix;
uniform vec4 plumb;  // centre, inverse width, strength
uniform vec4 eye;    // and how far a surface steps out of its own shadow
out vec2 texel;
out vec3 lamp_at, plumb_at, facing, halfway;
flat out vec4 tint, glow;
void main() {
    vec3 at = placed();
    facing = turned(normal);
    lamp_at = (lamp_matrix * vec4(at + facing * eye.w, 1.0)).xyz * 0.5 + 0.5;
    plumb_at = vec3((at.xy - plumb.xy) * plumb.z + 0.5, plumb.w * max(facing.z, 0.0));
    halfway = normalize(normalize(eye.xyz - at) + TO_LAMP);
    texel = uv;
    tint = item[2];
    glow = item[3];
    gl_Position = matrix * vec4(at, 1.0);
}""",
    _LIGHT
    + """
uniform sampler2D picture, plumb_map;
uniform sampler2DShadow lamp_map;
in vec2 texel;
in vec3 lamp_at, plumb_at, facing, halfway;
flat in vec4 tint, glow;
out vec4 colour;
void main() {
    vec3 n = normalize(facing);
    float lit = 0.5 * (texture(lamp_map, lamp_at + vec3(0.0005, 0.0003, 0.0))
                     + texture(lamp_map, lamp_at - vec3(0.0005, 0.0003, 0.0)));
    vec3 light = mix(BOUNCE, SKY, n.z * 0.5 + 0.5) * (1.0 - FROM_THE_LEFT * n.x)
               + LAMP * (lit * max(dot(n, TO_LAMP), 0.0));
    float shine = max(dot(n, halfway), 0.0);
    shine *= shine; shine *= shine; shine *= shine; shine *= shine; shine *= shine;
    vec3 paint = mix(texture(picture, texel, -0.6).rgb * tint.rgb, glow.rgb, glow.a);
    float open = 1.0 - plumb_at.z * texture(plumb_map, plumb_at.xy).r;
    colour = vec4((paint * sqrt(light) + shine * lit * 0.05) * open, tint.a);
}""",
)

# The ground's shadows are drawn flat into a small picture: red from the lamp, green from what is just above,
# and blue from the piece in hand.
GROUND_SHADE = (
    _LIGHT
    + _POSED
    + """
uniform vec4 shade;  // inverse radius, 1 for the lamp's shadow, fade per mm of height
out float strength;
void main() {
    vec3 at = placed();
    strength = item[2].a * (1.0 - at.z * shade.z) * step(-0.01, at.z);
    gl_Position = vec4((at.xy - shade.y * max(at.z, 0.0) * TO_LAMP.xy / TO_LAMP.z) * shade.x, 0.0, 1.0);
}""",
    "in float strength; out vec4 colour; void main() { colour = vec4(strength); }",
)

BLUR = (
    """
out vec2 at;
void main() {
    at = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    gl_Position = vec4(at * 2.0 - 1.0, 0.0, 1.0);
}""",
    """
uniform sampler2D picture;
uniform vec4 stride;
in vec2 at;
out vec4 colour;
void main() {
    vec3 layers = texture(picture, at + stride.xy).rgb + texture(picture, at - stride.xy).rgb
                + texture(picture, at + stride.zw).rgb + texture(picture, at - stride.zw).rgb;
    vec2 sum = vec2(layers.r, max(layers.g, layers.b));
    // A clear rim, because the ground beyond the picture repeats its edge.
    vec2 rim = min(at, 1.0 - at);
    colour = vec4(sum * 0.25 * clamp(min(rim.x, rim.y) * 40.0 - 0.2, 0.0, 1.0), 0.0, 1.0);
}""",
)

# Software GL pays for every fragment, so the ground does very little.
GROUND = (
    """
uniform mat4 matrix;
uniform vec4 layout_mm;  // tile size, radius
out vec2 texel, radii;
void main() {
    radii = (vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0) * 12.0;
    texel = radii * layout_mm.z / layout_mm.xy + vec2(0.5, 0.37);
    gl_Position = matrix * vec4(radii * layout_mm.z, -0.02, 1.0);
}""",
    _LIGHT
    + f"const float POOL = {POOL_RADII**-2:.5f};"
    + """
uniform sampler2D picture, shade_map;
uniform vec4 dusk;  // and opacity
in vec2 texel, radii;
out vec4 colour;
void main() {
    vec2 shade = texture(shade_map, radii * 0.5 + 0.5).rg;
    vec3 light = sqrt(SKY + LAMP * (TO_LAMP.z * (1.0 - 0.92 * shade.r))) * (1.0 - 0.42 * shade.g);
    float far = dot(radii, radii) * POOL;
    float pool = max(1.03 / (1.0 + far) - 0.03, 0.0);
    vec3 paint = mix(dusk.rgb, texture(picture, texel, -0.6).rgb * light, pool);
    colour = vec4(paint, mix(1.0, dusk.a, pool));
}""",
)

TABLE = (
    """
layout(location = 0) in vec4 point;  // in table radii, and its brightness
uniform mat4 matrix;
uniform vec4 layout_mm;  // tile size, the scene's radius and the table's
out vec2 texel, shade_at;
out float brightness;
void main() {
    vec3 at = point.xyz * layout_mm.w;
    texel = at.xy / layout_mm.xy + vec2(0.5, 0.37);
    shade_at = at.xy / layout_mm.z * 0.5 + 0.5;
    brightness = point.w;
    gl_Position = matrix * vec4(at - vec3(0.0, 0.0, 0.02), 1.0);
}""",
    _LIGHT
    + """
uniform sampler2D picture, shade_map;
in vec2 texel, shade_at;
in float brightness;
out vec4 colour;
void main() {
    vec2 shade = texture(shade_map, shade_at).rg;
    vec3 light = sqrt(SKY + LAMP * (TO_LAMP.z * (1.0 - 0.92 * shade.r))) * (1.0 - 0.42 * shade.g);
    colour = vec4(texture(picture, texel, -0.6).rgb * light * brightness, 1.0);
}""",
)

PANORAMA = (
    """
uniform vec4 window;  // left, top, width and height
out vec2 texel;
void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    texel = window.xy + vec2(corner.x, 1.0 - corner.y) * window.zw;
    gl_Position = vec4(corner * 2.0 - 1.0, 0.9999, 1.0);
}""",
    "uniform sampler2D picture; in vec2 texel; out vec4 colour;"
    "void main() { colour = texture(picture, texel); }",
)

OVERLAY = (
    f"const float LIFT = {OVERLAY_LIFT};"
    + """
layout(location = 0) in vec3 position;
layout(location = 1) in vec4 along;  // and the pixels to the side
layout(location = 2) in vec4 paint;
uniform mat4 matrix;
uniform vec4 eye;  // and a pixel's angle
flat out vec4 flat_paint;
void main() {
    vec3 to_eye = eye.xyz - position, across = cross(along.xyz, to_eye);
    across *= along.w * eye.w * length(to_eye) / max(length(across), 1e-9);
    flat_paint = paint;
    gl_Position = matrix * vec4(position + across + to_eye * LIFT, 1.0);
}""",
    "flat in vec4 flat_paint; out vec4 colour; void main() { colour = flat_paint; }",
)

_SHAPE = """
uniform vec4 shape[3];  // x, y, width and height; colour; the target's size, corner radius and border
out vec2 corner;
void main() {
    corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    vec2 at = (shape[0].xy + corner * shape[0].zw) / shape[2].xy;
    gl_Position = vec4(at.x * 2.0 - 1.0, 1.0 - at.y * 2.0, 0.0, 1.0);
}"""

BOX = (
    _SHAPE,
    """
uniform vec4 shape[3];
in vec2 corner;
out vec4 colour;
void main() {
    vec2 beyond = (abs(corner - 0.5) - 0.5) * shape[0].zw + shape[2].z;
    float inside = shape[2].z - length(max(beyond, 0.0)) - min(max(beyond.x, beyond.y), 0.0);
    colour = shape[1] / 255.0;
    colour.a *= clamp(min(inside, shape[2].w - inside) + 0.5, 0.0, 1.0);
}""",
)

SPRITE = (
    _SHAPE,
    """
uniform vec4 shape[3];
uniform sampler2D picture;
in vec2 corner;
out vec4 colour;
void main() { colour = texture(picture, corner) * shape[1] / 255.0; }""",
)

DECAL = (
    """
uniform vec4 shape[4];  // its box; colour; the target's size, cosine and sine; the box to stay in
out vec2 corner;
out vec2 at;
void main() {
    corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    mat2 turn = mat2(shape[2].z, -shape[2].w, shape[2].w, shape[2].z);
    at = shape[0].xy + shape[0].zw / 2.0 + turn * ((corner - 0.5) * shape[0].zw);
    gl_Position = vec4(at.x / shape[2].x * 2.0 - 1.0, 1.0 - at.y / shape[2].y * 2.0, 0.0, 1.0);
}""",
    """
uniform vec4 shape[4];
uniform sampler2D picture;
in vec2 corner;
in vec2 at;
out vec4 colour;
void main() {
    vec2 inside = min(at - shape[3].xy, shape[3].xy + shape[3].zw - at);
    colour = texture(picture, corner) * shape[1] / 255.0;
    colour.a *= step(0.0, min(inside.x, inside.y));
}""",
)
