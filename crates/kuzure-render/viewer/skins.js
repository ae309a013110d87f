// The drawn surfaces of shards: their vertices and textures.

/**
 * @typedef {object} Skin
 * @property {string} vertices Base64 of eleven floats a corner: position, normal, tint and UV.
 * @property {number | null} texture An index into the stage's textures.
 * @property {boolean} print Whether it shows its exact colour when it looks at the camera.
 */

/** @typedef {{size: number[], pixels: string}} SkinTexture Its pixels are Base64 of RGB rows. */

/** The location and size of each attribute of a skin's corner. */
const SKIN_ATTRIBUTES = [[0, 3], [7, 3], [8, 3], [9, 2]];
const CORNER_BYTES = 44;

/** @param {string} text */
function fromBase64(text) {
  const letters = atob(text);
  return new Uint8Array(letters.length).map((_, index) => letters.charCodeAt(index));
}

/**
 * Fills the bound buffer with a skin's corners, and returns how many there are.
 * @param {WebGL2RenderingContext} gl
 * @param {Skin} skin
 */
export function uploadSkin(gl, skin) {
  const bytes = fromBase64(skin.vertices);
  gl.bufferData(gl.ARRAY_BUFFER, bytes, gl.STATIC_DRAW);
  let offset = 0;
  for (const [location, size] of SKIN_ATTRIBUTES) {
    gl.enableVertexAttribArray(location);
    gl.vertexAttribPointer(location, size, gl.FLOAT, false, CORNER_BYTES, offset);
    offset += 4 * size;
  }
  return bytes.length / CORNER_BYTES;
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {SkinTexture} texture
 */
export function uploadTexture(gl, { size: [width, height], pixels }) {
  const texture = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.pixelStorei(gl.UNPACK_ALIGNMENT, 1);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGB8, width, height, 0, gl.RGB, gl.UNSIGNED_BYTE, fromBase64(pixels));
  gl.generateMipmap(gl.TEXTURE_2D);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_LINEAR);
  return texture;
}
