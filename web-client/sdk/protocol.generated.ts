// Written by `make generate` from protocol/openrpc.json. Do not edit.

export type Null = null;

export type Count = number;

export type Id = string;

/** One instance: the ids from root down, with #2, #3 for further places under one parent. */
export type Path = string[];

export type NodeRef = Id | Path;

export type Asset = string;

export type Vector3 = [number, number, number];

/** Column-major. */
export type Matrix = number[];

/** [min, max] in world space; null where nothing is drawn. */
export type Bounds = [Vector3, Vector3] | Null;

/** sRGB: #rgb, #rrggbb, a CSS name, or [r, g, b] from 0 to 1. */
export type Color = string | Vector3;

/** Reads back as a quaternion, [x, y, z, w]. */
export type Rotation = [number, number, number, number] | {
  axis: Vector3;
  degrees: number;
} | {
  euler: Vector3;
};

/** Reads back as three numbers. */
export type Scale = number | Vector3;

export type TransformStep = {
  translation?: Vector3;
  rotation?: Rotation;
  scale?: Scale;
  matrix?: Matrix;
};

/** A matrix, or steps of which the first applies to the geometry first. Reads back as a matrix. */
export type Transform = Matrix | TransformStep[];

/** Little-endian numbers in an asset, or in the edit's attachment. offset is in bytes, count in numbers. */
export type Slice = {
  asset?: Asset;
  attachment?: boolean;
  type: "f32" | "f64" | "u32" | "u16" | "u8";
  offset?: Count;
  count?: Count;
};

export type ArrayValue = (number | Null)[] | Slice;

export type Texture = Asset | TextureObject;

/** By name, as in the schema fields.TYPE. Null unsets one. */
export type Fields = Record<string, unknown>;

export type Ops = Op[];

export type Files = Record<string, Asset>;

export type Codecs = ("h264" | "jpeg" | "png")[];

export type Outputs = "color"[];

export type Tag = number | string;

export type CameraChoice = {
  position: Vector3;
  target: Vector3;
  height?: number;
  up?: Vector3;
  projection?: "perspective" | "orthographic";
  fov?: number;
  near?: number;
  far?: number;
} | {
  node: NodeRef;
} | {
  fit: NodeRef[];
  direction?: Vector3;
  up?: Vector3;
  projection?: "perspective" | "orthographic";
  fov?: number;
  near?: number;
  far?: number;
};

/** The camera of a picture. The matrices follow OpenGL's conventions. */
export type Camera = {
  position: Vector3;
  target: Vector3;
  up: Vector3;
  projection: "perspective" | "orthographic";
  fov?: number;
  height?: number;
  near: number;
  far: number;
  view_matrix: Matrix;
  projection_matrix: Matrix;
};

/** In world space. face is the triangle, and vertex its nearest corner. */
export type Hit = {
  node: Id;
  path: Path;
  position: Vector3;
  normal: Vector3;
  distance: number;
  face: Count;
  vertex: Count;
  uv: [number | Null, number | Null] | Null;
  anchor: Null;
};

export type Nothing = Record<string, unknown>;

export type Hello = {
  actor: string;
  resume: string;
  role: "viewer" | "editor" | "admin";
};

export type ServerInfo = {
  version: string;
  renderer: string;
  software: boolean;
  codecs: Codecs;
  /** The extensions that scene.import reads. */
  formats: string[];
  limits: Record<string, number>;
};

export type OpenRpcDocument = {
  openrpc: string;
  info: Record<string, unknown>;
  methods: (Record<string, unknown>)[];
  components: {
    schemas: Record<string, unknown>;
  };
};

export type SceneVersion = {
  rev: Count;
  epoch: string;
};

export type SceneList = {
  scenes: ({
    scene: string;
    rev: Count;
    epoch: string;
    nodes: Count;
  })[];
};

export type Edited = {
  rev: Count;
  /** For each op, the node that it made or acted on. */
  ids: (Id | Null)[];
};

export type StoredAsset = {
  asset: Asset;
  size: Count;
};

export type Imported = {
  rev: Count;
  id: Id;
  warnings: string[];
};

export type Node = {
  rev: Count;
  id: Id;
  type: NodeTypeName;
  fields: Fields;
  parents: Id[];
  /** As steps of a path. */
  children: string[];
  warnings: string[];
  path?: Path;
  world?: Matrix;
  parent_world?: Matrix;
  bounds?: Bounds;
  /** Every appearance field as it is in force; null where it is automatic. */
  appearance?: Record<string, unknown>;
};

export type Stats = {
  rev: Count;
  nodes: Count;
  types: Record<string, Count>;
  /** Of shapes that are drawn. */
  instances: Count;
  triangles: Count;
  lines: Count;
  points: Count;
  /** Of the meshes and images drawn, each counted once. */
  bytes: Count;
  bounds: Bounds;
};

export type Picked = {
  rev: Count;
  hit: Hit | Null;
  hits?: Hit[];
};

export type Rendered = {
  rev: Count;
  width: Count;
  height: Count;
  camera: Camera;
  outputs: {
    color: {
      format: "png";
      offset: Count;
      size: Count;
    };
  };
};

export type OpenedView = {
  view: Count;
};

export type FramePart = {
  codec: "jpeg" | "png";
  x: Count;
  y: Count;
  width: Count;
  height: Count;
  offset: Count;
  size: Count;
};

export type Frame = {
  view: Count;
  frame: Count;
  rev: Count;
  tag: Tag | Null;
  width: Count;
  height: Count;
  settled: boolean;
  parts: FramePart[];
  camera: Camera;
  timing: {
    cull_ms: number;
    draw_ms: number;
    encode_ms: number;
    items: Count;
    triangles: Count;
    draw_calls: Count;
    uploaded_bytes: Count;
  };
};

export type ViewClosed = {
  view: Count;
  reason: string;
};

export type SceneChanged = {
  scene: string;
  rev: Count;
  actor: string;
  label?: string;
  gesture?: string;
  ops: Ops;
};

export type SceneReset = {
  scene: string;
  epoch: string;
  rev: Count;
  reason: "deleted" | "epoch" | "history";
};

export type NodeTypeName = "root" | "group" | "transform" | "material" | "camera" | "light" | "box" | "sphere" | "cylinder" | "cone" | "plane" | "mesh" | "lines" | "points";

/** The top of a scene. There is one, with the id root. Until a light is attached, the scene is lit by a studio rig that follows the camera. */
export type RootFields = GroupFields & {
  /** What shows where nothing is drawn. */
  background?: Color;
  /** Light that reaches every surface from all sides. */
  ambient_light?: Color;
  /** Multiplies the light from pbr and phong surfaces. */
  exposure?: number;
  /** The camera node that views use unless they have their own. */
  camera?: Id;
  /** The up axis, for cameras, imports and the studio lights. */
  up?: "y" | "z";
  /** For clients that show lengths. */
  meters_per_unit?: number;
};

/** Holds children. */
export type GroupFields = {
  /** Free text, not unique. */
  name?: string;
  /** False skips the node and its subtree, state and all. */
  visible?: boolean;
  /** False lets rays pass through the subtree. */
  pickable?: boolean;
  /** What is put back after the subtree. The default depends on the type. */
  restore?: "all" | "transform" | "none";
  /** T, in the local transform T R S matrix. */
  translation?: [number, number, number];
  /** R, in the local transform. */
  rotation?: Rotation;
  /** S, in the local transform. */
  scale?: Scale;
  /** Applies to the geometry before S, R and T. */
  matrix?: Transform;
  /** An inherited class number. */
  label?: number;
  /** The application's own data, returned untouched. */
  meta?: Record<string, unknown>;
  /** A material node whose set fields apply before this node's own. */
  material?: Id;
  /** The appearance fields set here win over those set later. */
  override?: boolean;
  /** The base colour, which multiplies the texture and vertex colours. By default white with either of those, else light grey. */
  color?: Color;
  /** Alpha. */
  opacity?: number;
  /** Glow. */
  emissive?: Color;
  /** Multiplies the glow. */
  emissive_strength?: number;
  /** glTF's metal-rough model, Phong's, or exactly the colour. Lines and points are always unlit. */
  shading?: "pbr" | "phong" | "unlit";
  /** For pbr. */
  metallic?: number;
  /** For pbr. */
  roughness?: number;
  /** For phong: what it reflects of ambient light. By default the base colour. */
  ambient?: Color;
  /** For phong: the colour of highlights. */
  specular?: Color;
  /** For phong: the exponent of highlights. */
  shininess?: number;
  /** Multiplies the base colour and alpha. */
  texture?: Texture;
  /** Tangent-space normals, with green up. */
  normal_texture?: Texture;
  /** Green multiplies roughness, and blue metallic. */
  metallic_roughness_texture?: Texture;
  /** Multiplies the glow. */
  emissive_texture?: Texture;
  /** Red dims ambient light. */
  occlusion_texture?: Texture;
  /** As in glTF. By default it blends when opacity is under 1. */
  alpha_mode?: "opaque" | "mask" | "blend";
  /** For mask: less alpha is not drawn. */
  alpha_cutoff?: number;
  /** In a mesh without normals, edges sharper than this stay sharp. */
  crease_angle?: number;
  /** The faces that are neither drawn nor picked. By default back for closed solids, else none. */
  cull?: "back" | "front" | "none";
  /** In pixels. */
  line_width?: number;
  /** The side of a point's square, in pixels. */
  point_size?: number;
};

/** Moves what follows it, up to the end of a node that restores the transform. */
export type TransformFields = GroupFields;

/** Sets the appearance of what follows it, or of the nodes that name it. */
export type MaterialFields = GroupFields;

/** A viewpoint that looks down its own -Z, with +Y up. Its scale is ignored. */
export type CameraFields = Pick<GroupFields, "name" | "visible" | "pickable" | "restore" | "translation" | "rotation" | "scale" | "matrix" | "label" | "meta"> & {
  /** How depth is shown. */
  projection?: "perspective" | "orthographic";
  /** For perspective: the vertical field of view, in degrees. */
  fov?: number;
  /** For orthographic: the height of what is seen. */
  height?: number;
  /** Nothing nearer is seen. Automatic by default. */
  near?: number;
  /** Nothing farther is seen. Automatic by default. */
  far?: number;
};

/** A source of light, once for each visible path to it. */
export type LightFields = Pick<GroupFields, "name" | "visible" | "pickable" | "restore" | "translation" | "rotation" | "scale" | "matrix" | "label" | "meta"> & {
  /** Directional and spot lights shine down their own -Z. */
  kind?: "directional" | "point" | "spot" | "ambient";
  /** The colour of the light. */
  color?: Color;
  /** At 1, white light square on shows a matte surface in its own colour; for point and spot lights, at a distance of 1. */
  intensity?: number;
  /** The distance by which it has faded to nothing; 0 is no end. */
  range?: number;
  /** It falls off as distance to this power: 2 is physical, 0 is none. */
  decay?: number;
  /** A spot is at full strength within this angle of its axis. */
  inner_angle?: number;
  /** A spot ends at this angle from its axis. */
  outer_angle?: number;
  /** Whether it shines. */
  on?: boolean;
  /** True lights the whole scene. False joins the state where it stands, and lights what follows. */
  global?: boolean;
};

/** A box, centred on the origin. */
export type BoxFields = GroupFields & {
  /** Sizes and places the shape's own geometry, and not its children. */
  shape_matrix?: Transform;
  /** Its sides along X, Y and Z. */
  size?: [number, number, number];
};

/** A sphere, centred on the origin, with its poles on Y. */
export type SphereFields = GroupFields & {
  /** Sizes and places the shape's own geometry, and not its children. */
  shape_matrix?: Transform;
  /** In local units. */
  radius?: number;
  /** Divisions around the equator. */
  slices?: number;
  /** Divisions from pole to pole. */
  stacks?: number;
};

/** A cylinder, centred on the origin, with Y as its axis. */
export type CylinderFields = GroupFields & {
  /** Sizes and places the shape's own geometry, and not its children. */
  shape_matrix?: Transform;
  /** In local units. */
  radius?: number;
  /** Along Y. */
  height?: number;
  /** Divisions around the axis. */
  slices?: number;
  /** Whether its ends are closed. If not, its inside shows. */
  caps?: boolean;
};

/** A cone, centred on the origin, with its tip towards +Y. */
export type ConeFields = GroupFields & {
  /** Sizes and places the shape's own geometry, and not its children. */
  shape_matrix?: Transform;
  /** In local units. */
  radius?: number;
  /** Along Y. */
  height?: number;
  /** Divisions around the axis. */
  slices?: number;
  /** Whether its ends are closed. If not, its inside shows. */
  caps?: boolean;
};

/** A rectangle, centred on the origin and facing +Z. */
export type PlaneFields = GroupFields & {
  /** Sizes and places the shape's own geometry, and not its children. */
  shape_matrix?: Transform;
  /** Its sides along X and Y. */
  size?: [number, number];
};

/** Triangles. */
export type MeshFields = GroupFields & {
  /** Sizes and places the shape's own geometry, and not its children. */
  shape_matrix?: Transform;
  /** x, y, z for each vertex. One that is not a number is skipped. */
  positions?: ArrayValue;
  /** Three vertices for each triangle, counter-clockwise from the front. By default the vertices in order. */
  indices?: ArrayValue;
  /** x, y, z for each vertex. By default made with the crease angle. */
  normals?: ArrayValue;
  /** sRGB for each vertex: 0 to 1, or 0 to 255 as u8. */
  colors?: ArrayValue;
  /** u, v for each vertex. (0, 0) is the top left of an image. */
  uvs?: ArrayValue;
};

/** Line segments, line_width pixels wide. */
export type LinesFields = GroupFields & {
  /** Sizes and places the shape's own geometry, and not its children. */
  shape_matrix?: Transform;
  /** x, y, z for each vertex. One that is not a number is skipped. */
  positions?: ArrayValue;
  /** The vertices to join. By default all, in order. */
  indices?: ArrayValue;
  /** sRGB for each vertex: 0 to 1, or 0 to 255 as u8. */
  colors?: ArrayValue;
  /** True joins each vertex to the next. False takes them in pairs. */
  strip?: boolean;
};

/** A point cloud, drawn as squares of point_size pixels. */
export type PointsFields = GroupFields & {
  /** Sizes and places the shape's own geometry, and not its children. */
  shape_matrix?: Transform;
  /** x, y, z for each vertex. One that is not a number is skipped. */
  positions?: ArrayValue;
  /** sRGB for each vertex: 0 to 1, or 0 to 255 as u8. */
  colors?: ArrayValue;
};

/** Makes a node. */
export type AddOp = {
  op: "add";
  /** The node's type. */
  type: NodeTypeName;
  /** By default the server chooses. */
  id?: Id;
  /** By default the root; null for none. */
  parent?: Id | Null;
  /** The position among the parent's children. By default the last. */
  index?: number;
  /** Its fields. */
  fields?: Fields;
  /** First remove any node with this id. */
  replace?: boolean;
};

/** Changes only the fields named. */
export type SetOp = {
  op: "set";
  /** The node to act on. */
  id: Id;
  /** The fields to change; null unsets one. */
  fields: Fields;
};

/** Gives a node one more place. */
export type LinkOp = {
  op: "link";
  /** The node to act on. */
  id: Id;
  /** The parent. */
  parent: Id;
  /** The position among the parent's children. By default the last. */
  index?: number;
  /** Which of its places under that parent: 2 for "wheel#2". */
  place?: number;
};

/** Takes away one place, by default the latest. The node stays. */
export type UnlinkOp = {
  op: "unlink";
  /** The node to act on. */
  id: Id;
  /** The parent. */
  parent: Id;
  /** The position among the parent's children. By default the last. */
  index?: number;
  /** Which of its places under that parent: 2 for "wheel#2". */
  place?: number;
};

/** Reparents or reorders. The index counts with the node taken out. */
export type MoveOp = {
  op: "move";
  /** The node to act on. */
  id: Id;
  /** The parent. */
  parent: Id;
  /** The parent to leave, if there are several. */
  from?: Id;
  /** The position among the parent's children. By default the last. */
  index?: number;
  /** Which of its places under that parent: 2 for "wheel#2". */
  place?: number;
};

/** Copies a subtree, keeping the sharing and the references inside it. */
export type CopyOp = {
  op: "copy";
  /** The node to act on. */
  id: Id;
  /** By default the original's if it has just one, else the root; null for none. */
  parent?: Id | Null;
  /** The copy's id. Those below it become AS/ORIGINAL. */
  as?: Id;
  /** The position among the parent's children. By default the last. */
  index?: number;
};

/** Deletes a node everywhere, with the descendants that have no other parent. */
export type RemoveOp = {
  op: "remove";
  /** The node to act on. */
  id: Id;
  /** Do nothing if it does not exist. */
  missing_ok?: boolean;
};

/** Deletes all but the root. */
export type ClearOp = {
  op: "clear";
};

export type Op = AddOp | SetOp | LinkOp | UnlinkOp | MoveOp | CopyOp | RemoveOp | ClearOp;

/** An image, and how to sample it. */
export type TextureObject = {
  /** A PNG or JPEG image. */
  asset: string;
  /** What lies beyond its left and right edges. */
  wrap_u?: "repeat" | "clamp" | "mirror";
  /** What lies beyond its top and bottom edges. */
  wrap_v?: "repeat" | "clamp" | "mirror";
  /** Whether texels are blended. */
  filter?: "linear" | "nearest";
  /** Whether it is smoothed when seen small. */
  mipmaps?: boolean;
  /** Added to UVs, after scale and rotation. */
  offset?: [number, number];
  /** Turns UVs about their origin, in degrees, as glTF does. */
  rotation?: number;
  /** Multiplies UVs. */
  scale?: [number, number];
  /** For normal and occlusion textures. */
  strength?: number;
};

export interface FieldsByType {
  root: RootFields;
  group: GroupFields;
  transform: TransformFields;
  material: MaterialFields;
  camera: CameraFields;
  light: LightFields;
  box: BoxFields;
  sphere: SphereFields;
  cylinder: CylinderFields;
  cone: ConeFields;
  plane: PlaneFields;
  mesh: MeshFields;
  lines: LinesFields;
  points: PointsFields;
}

export interface Methods {
  /** Authenticates, and says who the client is. Optional when there is no token. */
  "session.hello": {
    params: {
      /** Needed if the server has one. */
      token?: string;
      /** What the client calls itself. */
      name?: string;
      /** The secret from an earlier hello, to be the same actor again. */
      resume?: string;
    };
    result: Hello;
  };
  /** The server's version, device and limits. */
  "server.info": {
    params: Record<string, never>;
    result: ServerInfo;
  };
  /** The OpenRPC document of this server, with its node types and their fields. */
  "rpc.discover": {
    params: Record<string, never>;
    result: OpenRpcDocument;
  };
  /** Makes a scene, at revision 0. */
  "scene.create": {
    params: {
      /** A letter, digit or _, then up to 127 of those, . and -. */
      scene: string;
      /** What it starts with. A studio has a camera, lights and a floor. */
      template?: "empty" | "studio";
      /** Leave a scene of that name as it is. */
      exist_ok?: boolean;
    };
    result: SceneVersion;
  };
  /** Every scene, sorted by name. */
  "scene.list": {
    params: Record<string, never>;
    result: SceneList;
  };
  /** Deletes a scene. Its views get view.closed, and its subscribers scene.reset. */
  "scene.delete": {
    params: {
      /** The scene's name. */
      scene: string;
      /** Do nothing if it does not exist. */
      missing_ok?: boolean;
    };
    result: Nothing;
  };
  /** Applies all of the ops as one revision, or none of them. Arrays may come from the attachment. */
  "scene.edit": {
    params: {
      /** The scene's name. */
      scene: string;
      /** Applied in order. */
      ops: Ops;
      /** Refuse with conflict unless the scene is at this revision. */
      if_rev?: number;
      /** What the edit does, for people. Subscribers get it. */
      label?: string;
      /** The same for all the edits of one drag. Subscribers get it. */
      gesture?: string;
    };
    result: Edited;
  };
  /** Asks for scene.changed for each revision after the one returned, in order. */
  "scene.subscribe": {
    params: {
      /** The scene's name. */
      scene: string;
      /** The revision that the client has. If that is not the latest, the client gets scene.reset. */
      since?: number;
      /** The epoch of that revision. */
      epoch?: string;
    };
    result: SceneVersion;
  };
  /** Ends the subscription, if there is one. */
  "scene.unsubscribe": {
    params: {
      /** The scene's name. */
      scene: string;
    };
    result: SceneVersion;
  };
  /** Keeps the attachment under its hash, for as long as a scene names it or the limit unused_asset_seconds. */
  "asset.put": {
    params: Record<string, never>;
    result: StoredAsset;
  };
  /** Adds a model as one revision, under one new group. The connection's later calls wait for it. */
  "scene.import": {
    params: {
      /** The scene's name. */
      scene: string;
      /** The model and what it refers to, by file name. */
      files: Files;
      /** The model, if several of the files are models. */
      main?: string;
      /** By default the root; null for none. */
      parent?: Id | Null;
      /** The new group's. Its nodes are ID/1, ID/2 and so on. */
      id?: Id;
      /** First remove any node with this id, and any ID/1, ID/2 and so on. */
      replace?: boolean;
      /** The file's up axis, to be turned to the scene's. By default the one that its format fixes, if any. */
      up?: "y" | "z";
      /** The new group's scale. */
      scale?: number;
    };
    result: Imported;
  };
  /** A node's fields and family. For a path, or a node with just one, also where it is and how it looks. */
  "node.get": {
    params: {
      /** The scene's name. */
      scene: string;
      /** The node. Give this or path. */
      id?: NodeRef;
      /** One instance of it. */
      path?: NodeRef;
    };
    result: Node;
  };
  /** Counts of nodes and of what is drawn, and its bounds. */
  "scene.stats": {
    params: {
      /** The scene's name. */
      scene: string;
      /** Only this subtree: all its instances, unless it is a path. */
      from?: NodeRef;
    };
    result: Stats;
  };
  /** The nearest triangle on a ray that is visible, pickable and not culled. */
  "scene.raycast": {
    params: {
      /** The scene's name. */
      scene: string;
      /** In world space. */
      origin: [number, number, number];
      /** Of any length but zero. */
      direction: [number, number, number];
      /** Also list the nearest hit on every instance. */
      all?: boolean;
    };
    result: Picked;
  };
  /** One exact picture, as the reply's attachment. */
  "scene.render": {
    params: {
      /** The scene's name. */
      scene: string;
      /** In device pixels. */
      width?: number;
      /** In device pixels. */
      height?: number;
      /** By default the root's active camera, else one that frames the scene. */
      camera?: CameraChoice | Null;
      /** A colour, or "transparent". By default the root's. */
      background?: Color | Null;
      /** 1 turns antialiasing off; any more gives 4 a pixel. */
      samples?: number;
      /** What to make. There is only color. */
      outputs?: Outputs;
      /** Refuse with conflict unless the scene is at this revision. */
      if_rev?: number;
    };
    result: Rendered;
  };
  /** Starts a stream of view.frame notifications. */
  "view.open": {
    params: {
      /** The scene's name. */
      scene: string;
      /** In device pixels. */
      width?: number;
      /** In device pixels. */
      height?: number;
      /** By default the root's active camera, else one that frames the scene. */
      camera?: CameraChoice | Null;
      /** A colour, or "transparent". By default the root's. */
      background?: Color | Null;
      /** What the client decodes. By default jpeg; png is always allowed. */
      codecs?: Codecs | Null;
      /** Whether moving frames may have a lower resolution. None do yet. */
      adaptive?: boolean;
    };
    result: OpenedView;
  };
  /** Changes the settings named; null restores a default. A frame follows. */
  "view.update": {
    params: {
      /** What view.open returned. */
      view: number;
      /** In device pixels. */
      width?: number;
      /** In device pixels. */
      height?: number;
      /** By default the root's active camera, else one that frames the scene. */
      camera?: CameraChoice | Null;
      /** A colour, or "transparent". By default the root's. */
      background?: Color | Null;
      /** What the client decodes. By default jpeg; png is always allowed. */
      codecs?: Codecs | Null;
      /** Whether moving frames may have a lower resolution. None do yet. */
      adaptive?: boolean;
      /** Comes back in the frames that include this update. */
      tag?: Tag | Null;
    };
    result: Nothing;
  };
  /** Makes room for more frames. Send it as a notification; it covers earlier frames too. */
  "view.ack": {
    params: {
      /** What view.open returned. */
      view: number;
      /** The latest that is on screen. */
      frame: number;
    };
    result: Nothing;
  };
  /** What lies under a pixel, in the scene as it is now. */
  "view.pick": {
    params: {
      /** What view.open returned. */
      view: number;
      /** From the left; a whole number is a pixel's centre. */
      x: number;
      /** From the top. */
      y: number;
      /** Use this frame's camera and size, in place of the present ones. */
      frame?: number;
    };
    result: Picked;
  };
  /** Ends a view. */
  "view.close": {
    params: {
      /** What view.open returned. */
      view: number;
    };
    result: Nothing;
  };
}

export interface Notifications {
  /** One revision, as resolved ops. */
  "scene.changed": SceneChanged;
  /** The subscriber cannot be given every revision, and must read the scene afresh. */
  "scene.reset": SceneReset;
  /** A frame, with its images as the attachment. */
  "view.frame": Frame;
  /** The server has ended a view. */
  "view.closed": ViewClosed;
}
