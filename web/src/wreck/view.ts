// Draws a game with three.js: a mesh for each chunk of the structure, and one for each body.

import type { BlockMesh, BodyId, DebrisUpdate, Shape } from "kuzure";
import * as three from "three";

import { Dust } from "./dust.ts";
import { DT, type Game, type Prop } from "./game.ts";

const SKY = 0xb9d3ea;

/** Decodes the sRGB of a vertex, and gives each block a shade of its own, so that a wall shows its blocks. */
function blockMaterial(blockSize: { value: number }): three.Material {
  const material = new three.MeshLambertMaterial({ vertexColors: true });
  material.onBeforeCompile = (shader) => {
    shader.uniforms.blockSize = blockSize;
    shader.vertexShader = `uniform float blockSize; varying vec3 inBlock;\n${shader.vertexShader}`.replace(
      "#include <color_vertex>",
      "$& \n vColor.rgb = pow(vColor.rgb, vec3(2.2)); inBlock = position / blockSize - 0.5 * normal;",
    );
    shader.fragmentShader = `varying vec3 inBlock;\n${shader.fragmentShader}`.replace(
      "#include <color_fragment>",
      "$& \n diffuseColor.rgb *= 0.85 + 0.25 * fract(sin(dot(floor(inBlock), vec3(1.3, 7.9, 3.7))) * 437.5);",
    );
  };
  return material;
}

function toGeometry({ positions, normals, colors, indices }: BlockMesh): three.BufferGeometry {
  return new three.BufferGeometry()
    .setAttribute("position", new three.BufferAttribute(positions, 3))
    .setAttribute("normal", new three.BufferAttribute(normals, 3))
    .setAttribute("color", new three.BufferAttribute(colors, 3, true))
    .setIndex(new three.BufferAttribute(indices, 1));
}

function propGeometry(shape: Shape): three.BufferGeometry {
  if (shape.type === "sphere") return new three.SphereGeometry(shape.radius, 16, 10);
  if (shape.type === "box") return new three.BoxGeometry(...shape.half_extents.map((half) => 2 * half));
  throw new Error(`A ${shape.type} cannot be drawn.`);
}

export class View {
  #renderer: three.WebGLRenderer;
  #scene = new three.Scene();
  #camera = new three.PerspectiveCamera(70, 1, 0.1, 2000);
  #sun = new three.DirectionalLight(0xfff2dd, 2.2);
  #blockSize = { value: 1 };
  #material = blockMaterial(this.#blockSize);
  #propMaterials = new Map<Prop, three.Material>();
  #dust = new Dust();
  #lines = new three.LineSegments(undefined, new three.LineBasicMaterial({ vertexColors: true, depthTest: false }));
  #chunks = new Map<string, three.Mesh>();
  #pieces = new Map<BodyId, three.Mesh>();
  #props = new Map<BodyId, three.Mesh>();

  constructor(canvas: HTMLCanvasElement) {
    this.#renderer = new three.WebGLRenderer({ canvas, antialias: true });
    this.#renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.#renderer.shadowMap.enabled = true;
    this.#sun.castShadow = true;
    this.#sun.shadow.mapSize.setScalar(2048);
    const ground = new three.Mesh(new three.CircleGeometry(1500), new three.MeshLambertMaterial({ color: 0x8aa070 }));
    ground.rotateX(-Math.PI / 2).receiveShadow = true;
    const sky = new three.HemisphereLight(0xe4eeff, 0xa89c88, 1.7);
    this.#scene.add(ground, sky, this.#sun, this.#sun.target, this.#dust.mesh, this.#lines);
    this.#scene.background = new three.Color(SKY);
  }

  /** Forgets the last game, and lights this one. */
  begin({ bounds: { center, radius } }: Game, blockSize: number): void {
    for (const meshes of [this.#chunks, this.#pieces, this.#props] as Map<unknown, three.Mesh>[]) {
      for (const key of meshes.keys()) this.#remove(meshes, key);
    }
    const reach = 2 * radius + 5;
    this.#blockSize.value = blockSize;
    this.#scene.fog = new three.Fog(SKY, 2 * reach, 12 * reach);
    this.#sun.target.position.copy(center);
    this.#sun.position.set(0.6, 1, 0.8).setLength(2 * reach).add(center);
    Object.assign(this.#sun.shadow.camera, { left: -reach, right: reach, top: reach, bottom: -reach, far: 5 * reach });
    this.#sun.shadow.camera.updateProjectionMatrix();
    this.#sun.shadow.normalBias = reach / 600;
  }

  #add<Key>(meshes: Map<Key, three.Mesh>, key: Key, geometry: three.BufferGeometry, material = this.#material): void {
    const mesh = Object.assign(new three.Mesh(geometry, material), { castShadow: true, receiveShadow: true });
    this.#remove(meshes, key);
    meshes.set(key, mesh);
    this.#scene.add(mesh);
  }

  #remove<Key>(meshes: Map<Key, three.Mesh>, key: Key): void {
    meshes.get(key)?.removeFromParent().geometry.dispose();
    meshes.delete(key);
  }

  /** Follows one step. */
  follow({ debris, props }: Game, update: DebrisUpdate): void {
    for (const chunk of update.changedChunks) {
      const mesh = debris.chunkMesh(chunk);
      if (mesh.indices.length > 0) this.#add(this.#chunks, chunk.join(), toGeometry(mesh));
      else this.#remove(this.#chunks, chunk.join());
    }
    for (const id of update.removed) this.#remove(this.#pieces, id);
    for (const id of update.added) this.#add(this.#pieces, id, toGeometry(debris.pieceMesh(id)));
    for (const id of this.#props.keys()) if (!props.has(id)) this.#remove(this.#props, id);
    for (const [id, prop] of props) {
      if (!this.#propMaterials.has(prop)) this.#propMaterials.set(prop, new three.MeshLambertMaterial({ color: prop.color }));
      if (!this.#props.has(id)) this.#add(this.#props, id, propGeometry(prop.shape), this.#propMaterials.get(prop));
    }
    for (const { position, block } of update.lost) {
      this.#dust.add(position, debris.structure.kind(block)?.color ?? [128, 128, 128], this.#blockSize.value);
    }
    this.#dust.step(DT);
  }

  /** Draws the game a fraction of the way through its last step. */
  draw(game: Game, fraction: number, showsColliders: boolean): void {
    const { world } = game.debris;
    const bodies = [...this.#pieces, ...this.#props];
    const poses = world.interpolatedPoses(fraction, bodies.map(([id]) => id));
    bodies.forEach(([, mesh], index) => {
      mesh.position.fromArray(poses, 7 * index);
      mesh.quaternion.fromArray(poses, 7 * index + 3);
    });
    this.#lines.visible = showsColliders;
    if (showsColliders) {
      const { positions, colors } = world.debugLines();
      this.#lines.geometry.dispose();
      this.#lines.geometry = new three.BufferGeometry()
        .setAttribute("position", new three.BufferAttribute(positions, 3))
        .setAttribute("color", new three.BufferAttribute(colors, 3, true));
    }
    const { clientWidth: width, clientHeight: height } = this.#renderer.domElement;
    if (!this.#renderer.getSize(new three.Vector2()).equals(new three.Vector2(width, height))) {
      this.#renderer.setSize(width, height, false);
    }
    this.#camera.aspect = width / height;
    this.#camera.updateProjectionMatrix();
    this.#camera.position.copy(game.eye(fraction));
    this.#camera.rotation.copy(game.gaze);
    this.#renderer.render(this.#scene, this.#camera);
  }
}
