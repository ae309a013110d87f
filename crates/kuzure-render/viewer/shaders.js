// The programs that shade bodies and the floor.

export const FORMS = ["box", "ball", "cylinder", "capsule", "mesh"];
const SHARED = `#version 300 es
precision highp float;
precision highp int;
const int BOX = 0, BALL = 1, CYLINDER = 2, CAPSULE = 3, MESH = 4;
uniform int form;`;

const VERTEX = `
layout(location = 0) in vec3 vertex;
layout(location = 1) in vec3 bodyPosition;
layout(location = 2) in vec4 bodyRotation;
layout(location = 3) in vec3 partPosition;
layout(location = 4) in vec4 partRotation;
layout(location = 5) in vec3 partHalf;
layout(location = 6) in vec3 partColor;
layout(location = 7) in vec3 vertexNormal;
layout(location = 8) in vec3 vertexTint;
layout(location = 9) in vec2 vertexUv;
uniform mat4 viewProjection;
uniform vec2 fog;
flat out float clarity;
out vec3 world, local, skinNormal, tint;
out vec2 uv;
flat out vec3 halfExtents, color;
flat out mat3 axes;

vec3 rotate(vec4 q, vec3 v) { return v + 2. * cross(q.xyz, cross(q.xyz, v) + q.w * v) / dot(q, q); }
vec3 toWorld(vec3 v) { return rotate(bodyRotation, rotate(partRotation, v)); }

void main() {
  axes = mat3(toWorld(vec3(1, 0, 0)), toWorld(vec3(0, 1, 0)), toWorld(vec3(0, 0, 1)));
  halfExtents = partHalf;
  color = partColor;
  float left = fog.y > 0. ? clamp((1. - bodyPosition.z / (bodyPosition.z > 0. ? fog.y : fog.x)) / .9, 0., 1.) : 1.;
  clarity = left * left;
  skinNormal = axes * vertexNormal;
  tint = vertexTint;
  uv = vertexUv;
  local = vertex * partHalf;
  if (form == CAPSULE) local.y = sign(vertex.y) * (partHalf.y + (abs(vertex.y) - 2.) * partHalf.x);
  world = bodyPosition + rotate(bodyRotation, partPosition) + axes * local;
  gl_Position = bodyRotation == vec4(0) ? vec4(2, 2, 2, 1) : viewProjection * vec4(world, 1);
}`;

// The lights and materials follow those of the pictures: tuning.rs and raster/shading.rs.
export const FRAGMENT = `
precision highp sampler2DShadow;
uniform sampler2DShadow sunMap, skyMap;
uniform mat4 sunViewProjection, skyViewProjection;
uniform vec3 eye, back, sun, focus;
uniform float range, grid, shadow;
uniform sampler2D picture;
uniform bvec3 skin; // Whether it is one, has a texture, and is a print.
uniform bool glass, ground, transparent;
in vec3 world, local, skinNormal, tint;
in vec2 uv;
flat in vec3 halfExtents, color;
flat in mat3 axes;
flat in float clarity;
uniform vec4 backdrop;
out vec4 fragColor;
const vec3 SUN = vec3(.74, .68, .57), SKY = vec3(.49, .53, .62), BOUNCE = vec3(.46, .45, .44);

// Percentage-closer filtering: the lit fraction of a disc that is tangent to the surface.
float visibility(sampler2DShadow map, mat4 viewProjection, vec3 point, vec3 normal, float radius) {
  vec3 u = normalize(cross(normal, abs(normal.y) < .9 ? vec3(0, 1, 0) : vec3(1, 0, 0)));
  vec3 centre = (viewProjection * vec4(point, 1)).xyz * .5 + .5;
  if (any(greaterThan(abs(centre.xy - .5), vec2(.5)))) return 1.;
  mat2x3 disc = mat3(viewProjection) * mat2x3(u, cross(normal, u)) * .5 * radius;
  float noise = fract(52.98292 * fract(dot(gl_FragCoord.xy, vec2(.06711056, .00583715))));
  float sum = 0.;
  for (float tap = 0.; tap < 16.; tap++) {
    float angle = 2.399963 * tap + 6.283185 * noise;
    sum += textureLod(map, centre + disc * vec2(cos(angle), sin(angle)) * sqrt((tap + .5) / 16.), 0.);
  }
  return mix(1., sum / 16., shadow);
}

vec3 linear(vec3 levels) {
  return mix(levels / 12.92, pow((levels + .055) / 1.055, vec3(2.4)), step(.04045, levels));
}

vec3 srgb(vec3 light) {
  return mix(12.92 * light, 1.055 * pow(light, vec3(1. / 2.4)) - .055, step(.0031308, light));
}

vec4 shadeGround(float direct, float sky) {
  float lightFraction = .58 * sky + .42 * direct;
  if (transparent) return vec4(0, 0, 0, .49 * (1. - lightFraction));
  vec2 cell = world.xz / max(grid, 1e-9), pixel = fwidth(cell), away = (world - focus).xz / range;
  vec2 line = max(1. - abs(cell - round(cell)) / pixel, 0.) * max(1. - 5. * pixel, 0.);
  if (grid > 0.) lightFraction *= 1. - .13 * max(line.x, line.y) * max(1. - dot(away, away), 0.);
  return vec4(srgb(color * lightFraction * (1. + vec3(-.17, 0, .3) * (1. - lightFraction))), 1);
}

void main() {
  vec3 inset = max(halfExtents - abs(local), 0.), pixel = max(fwidth(local), 1e-9);
  vec3 face = step(inset, min(inset.yzx, inset.zxy));
  vec3 outward = face * sign(local), facet = cross(dFdx(world), dFdy(world));
  float halfHeight = halfExtents.y - halfExtents.x;
  if (form == BALL) outward = local;
  if (form == CAPSULE) outward = local - vec3(0, clamp(local.y, -halfHeight, halfHeight), 0);
  if (form == CYLINDER) outward = local * (inset.y < 1e-4 * halfExtents.y ? vec3(0, 1, 0) : vec3(1, 0, 1));
  vec3 normal = ground ? vec3(0, 1, 0) : normalize(form == MESH ? facet : axes * outward);
  if (skin.x) normal = normalize(gl_FrontFacing ? skinNormal : -skinNormal);
  float direct = visibility(sunMap, sunViewProjection, world + normal * .0016 * range, normal, .003 * range);
  vec3 skyOffset = normal * vec3(1, 0, 1) * .03 + vec3(0, .004, 0);
  float sky = .45 + .55 * visibility(skyMap, skyViewProjection, world + skyOffset * range, vec3(0, 1, 0), .03 * range);
  if (ground) {
    fragColor = shadeGround(direct, sky);
    return;
  }

  vec3 albedo = color, specular = vec3(0);
  if (skin.x) albedo *= tint;
  if (skin.y) albedo *= linear(texture(picture, uv).rgb);
  float edge = 0.;
  vec3 toEye = normalize(eye - world);
  if (form != BOX && glass) {
    edge = 1. - .85 * sqrt(abs(dot(normal, toEye)));
  } else if (form != BOX && form != MESH) {
    vec3 side = clamp(2. * local / pixel, -1., 1.);
    if (form != BALL) side.y = 1.;
    vec3 other = dot(color, vec3(.2, .7, .1)) < .12 ? color * 1.6 + .05 : color * .55;
    albedo = mix(color, other, .5 + .5 * side.x * side.y * side.z);
    specular = SUN * .4 * direct * pow(max(dot(normal, normalize(toEye + sun)), 0.), 64.)
      + SKY * .25 * pow(1. - clamp(dot(normal, toEye), 0., 1.), 3.);
  } else if (form == BOX) {
    vec3 away = inset / pixel, bevel = .09 * min(halfExtents.x, min(halfExtents.y, halfExtents.z)) / pixel;
    vec3 tilt = max(1. - away / max(bevel + .5, 1.), 0.) * min(bevel, 1.) * (1. - face);
    vec3 strength = min(.55 * min(.4 * halfExtents / pixel, 1.) + .4 * bevel, 1.) * (1. - face);
    vec3 uncovered = 1. - strength * max(1. - away / (glass ? vec3(1.5) : max(.5 * bevel, 1.)), 0.);
    edge = 1. - uncovered.x * uncovered.y * uncovered.z;
    if (!glass) normal = normalize(normal + axes * (tilt * sign(local)));
  }
  if (glass) direct = sky = 1.;
  vec3 light = mix(BOUNCE, SKY, .5 + .5 * normal.y) * sky + SUN * max(dot(normal, sun), 0.) * direct;
  if (skin.z) light = mix(light, vec3(1. - .4 * max(1. - direct / .7, 0.)), clamp((dot(normal, back) - .643) / .284, 0., 1.));
  fragColor = vec4(srgb(albedo * light * (1. - .55 * edge) + specular), 1) * (glass ? .07 + .4 * edge : 1.);
  fragColor = mix(backdrop, fragColor, clarity);
}`;

/**
 * @param {WebGL2RenderingContext} gl
 * @param {string} fragment
 */
export function link(gl, fragment) {
  const program = gl.createProgram();
  for (const [index, source] of [VERTEX, fragment].entries()) {
    const kind = index ? gl.FRAGMENT_SHADER : gl.VERTEX_SHADER;
    const shader = /** @type {WebGLShader} */ (gl.createShader(kind));
    gl.shaderSource(shader, SHARED + source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS) && !gl.isContextLost()) {
    const logs = gl.getAttachedShaders(program)?.map((shader) => gl.getShaderInfoLog(shader));
    throw new Error(`The shaders were refused: ${gl.getProgramInfoLog(program)} ${logs}`);
  }
  return program;
}
