// Written by `make generate` from protocol/openrpc.json. Do not edit.

export type Null = null;

export type Count = number;

export type Id = string;

/** One instance: the ids from root down, with #2, #3 for further places under one parent, and [17] for an entry. */
export type Path = string[];

export type NodeRef = Id | Path;

export type NodeRefs = NodeRef[];

export type Asset = string;

export type Vector3 = [number, number, number];

export type Vectors = Vector3[];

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

export type Environment = Asset | "studio" | "none";

export type Which = Count | "none" | "all";

export type MaterialIds = (Id | Null)[];

/** A material node's id, or null, for each face; or a list of those, and for each face an index into it. */
export type FaceMaterials = MaterialIds | {
  materials: MaterialIds;
  indices: ArrayValue;
};

export type SpliceValues = ArrayValue | FaceMaterials;

export type FieldName = string;

export type KeyValues = unknown[] | Slice;

export type Ids = Id[];

export type Tracks = Track[];

export type Words = string | string[];

/** Every key given must match, and a list matches if any of its words does. A name may have * and ?, and any letter case. */
export type Filter = {
  type?: Words;
  id?: Words;
  name?: Words;
};

export type Include = string[];

/** Each has an id, for every instance, or a path, for one. */
export type Overrides = ({
  id?: NodeRef;
  path?: NodeRef;
  fields: Fields;
})[];

/** Each keeps where ax + by + cz + d >= 0, in world space. cap is true by default: the shape's own colour. */
export type SectionPlanes = ({
  plane: [number, number, number, number];
  cap?: boolean | Color;
})[];

/** By name, as in the schema fields.TYPE. Null unsets one. */
export type Fields = Record<string, unknown>;

export type Ops = Op[];

export type Files = Record<string, Asset>;

export type Codecs = ("h264" | "jpeg" | "png")[];

export type Grid = boolean | {
  /** Of the finest lines. By default they follow the camera, in powers of ten. */
  spacing?: number;
  /** Along the up axis. */
  height?: number;
  color?: Color;
  opacity?: number;
};

export type Outputs = ("color" | "depth" | "normal" | "id" | "label")[];

export type Tag = number | string;

/** With opencv, the default, a camera looks down +Z with +Y down; with opengl, down -Z with +Y up. */
export type CameraAxes = "opencv" | "opengl";

export type CameraChoice = {
  position: Vector3;
  target: Vector3;
  height?: number;
  intrinsics?: Intrinsics;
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
} | {
  intrinsics: Intrinsics;
  pose: Transform;
  axes?: CameraAxes;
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
  intrinsics?: Intrinsics;
  pose?: Matrix;
  axes?: CameraAxes;
};

export type Anchor = {
  node: Id;
  url: string | Null;
  description: string | Null;
};

/** Only for a node of another scene or a model file: the inline node of this scene that shows it. */
export type InlineId = Id;

/** In world space. face is the polygon, segment or point, and vertex its nearest corner. */
export type Hit = {
  node: Id;
  path: Path;
  position: Vector3;
  normal: Vector3;
  distance: number;
  face: Count;
  vertex: Count;
  uv: [number | Null, number | Null] | Null;
  anchor: Anchor | Null;
  inline?: InlineId;
  /** It is on a section's cap, and face is the nearest. */
  cap?: boolean;
  snapped?: "vertex" | "edge";
  edge?: [Count, Count];
};

export type Nothing = Record<string, unknown>;

export type Hello = {
  actor: string;
  resume: string;
  role: Role;
  /** If the token is bound to some. */
  scenes?: Names;
};

export type Role = "viewer" | "editor" | "admin";

export type Names = string[];

export type TokenDetails = {
  /** For token.revoke. It is no secret. */
  id: string;
  /** Only in the reply to token.create. */
  token?: string;
  role: Role;
  name?: string;
  scenes?: Names;
  /** In Unix seconds. */
  expires?: number;
};

export type TokenList = {
  tokens: TokenDetails[];
};

export type ServerInfo = {
  version: string;
  renderer: string;
  software: boolean;
  device: {
    /** As `diorama doctor` lists it. */
    index: number;
    vendor: string;
    /** Its version, and then the driver's. */
    opengl: string;
    uuid?: string;
    pci_address?: string;
    /** It renders in software, unasked, although there seems to be a GPU. */
    gpu_unused: boolean;
  };
  /** The server's clock, in Unix seconds. */
  time: number;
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
    /** Whether it is in memory. */
    loaded: boolean;
  })[];
};

export type Edited = {
  rev: Count;
  /** For each op, the node that it made or acted on. */
  ids: (Id | Null)[];
};

export type Undone = {
  rev: Count;
  /** The step's. */
  label: string | Null;
};

export type RevisionKind = "edit" | "live" | "undo" | "redo" | "skip";

/** The caller's steps, the next first. */
export type Steps = ({
  rev: Count;
  label?: string;
})[];

export type History = {
  rev: Count;
  epoch: string;
  /** Newest first. */
  revisions: ({
    rev: Count;
    kind: RevisionKind;
    /** In Unix seconds. */
    time: number;
    actor: string;
    /** What the actor called itself. */
    name?: string;
    label?: string;
    gesture?: string;
    /** The first revision of the gesture that it goes on with. */
    joins?: Count;
    /** The first revision of the step that it took back or dropped. */
    reverses?: Count;
  })[];
  undo: Steps;
  redo: Steps;
};

export type Exported = {
  rev: Count;
  format: string;
  offset: Count;
  size: Count;
  /** What the format cannot hold. */
  warnings: string[];
};

export type FieldChoice = boolean | Names;

export type PresenceChanged = {
  scene: string;
  actor: string;
  /** Null once it has left. */
  state: Record<string, unknown> | Null;
};

export type SceneEvent = {
  scene: string;
  actor: string;
  data: Record<string, unknown>;
};

export type StoredAsset = {
  asset: Asset;
  size: Count;
};

export type Imported = {
  rev: Count;
  id: Id;
  /** The file that was read as the model. */
  main?: string;
  warnings: string[];
};

export type RequestId = number | string;

export type ImportProgress = {
  request: RequestId;
  stage: "waiting" | "unpacking" | "reading" | "checking" | "adding";
  /** Of the stage, where it is known. */
  fraction?: number;
};

/** One number, or one for each level. */
export type Amounts = number | Numbers;

export type Numbers = number[];

export type Simplified = {
  rev: Count;
  id: Id;
  /** The copy, or each child of the lod. */
  levels: ({
    id: Id;
    triangles: Count;
    /** How far it strays, in the node's own units. */
    error: number;
  })[];
};

export type Node = {
  rev: Count;
  id: Id;
  type: NodeTypeName;
  fields: Fields;
  parents: Id[];
  /** As steps of a path. */
  children: string[];
  /** Of an inline: the next step of a path into what it shows. */
  content?: string;
  warnings: string[];
  inline?: InlineId;
  path?: Path;
  world?: Matrix;
  parent_world?: Matrix;
  bounds?: Bounds;
  /** Every appearance field as it is in force; null where it is automatic. */
  appearance?: Record<string, unknown>;
};

export type Converted = {
  rev: Count;
  matrix: Matrix;
  points?: Vectors;
  directions?: Vectors;
  pose?: Matrix;
};

/** Also has each field that was included, if its type has it; a text's depth comes as text_depth. */
export type Visit = {
  id: Id;
  depth: Count;
  event: "pre" | "post";
  inline?: InlineId;
  path?: Path;
  name?: string | Null;
  type?: NodeTypeName;
  child_count?: Count;
  place_count?: Count;
  duration?: number;
  world?: Matrix | Null;
};

export type Traversed = {
  rev: Count;
  visits: Visit[];
  /** Only if more visits follow. */
  cursor?: string;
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
  /** Of the surfaces, in world units. */
  area: number;
  /** Of the shapes that are closed; overlaps count twice. */
  volume: number;
  /** Of the meshes and images drawn, each counted once. */
  bytes: Count;
  bounds: Bounds;
};

export type Picked = {
  rev: Count;
  hit: Hit | Null;
  hits?: Hit[];
  /** Of view.pick: how long the search took. */
  pick_ms?: number;
};

export type PickedPaths = {
  rev: Count;
  paths: Path[];
};

export type Rendered = {
  rev: Count;
  width: Count;
  height: Count;
  camera: Camera;
  outputs: {
    color?: {
      format: "png" | "jpeg" | "rgba8";
      offset: Count;
      size: Count;
    };
    /** The distance along the view axis; infinity where it is empty. */
    depth?: {
      format: "f32";
      offset: Count;
      size: Count;
    };
    /** Three numbers a pixel, in world space; zero where it is empty. */
    normal?: {
      format: "f32";
      offset: Count;
      size: Count;
    };
    /** The shape's label; 0 where it is empty. */
    label?: {
      format: "u32";
      offset: Count;
      size: Count;
    };
    /** For each pixel, top row first: 0 where it is empty, else one more than an index into paths. */
    id?: {
      format: "u32";
      offset: Count;
      size: Count;
      paths: Path[];
    };
  };
};

export type OpenedView = {
  view: Count;
};

export type FramePart = {
  codec: "h264" | "jpeg" | "png";
  /** For h264: it starts a new stream. */
  key?: boolean;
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
    /** How many views shared the picture; 0 if none was drawn. */
    views: Count;
    /** In how many ways it was encoded for them. */
    encodings: Count;
    cull_ms: number;
    draw_ms: number;
    encode_ms: number;
    /** How long the render thread spent within calls to read back. */
    stall_ms: number;
    items: Count;
    triangles: Count;
    points: Count;
    /** Each is culled by the depths of those before, and read back once. */
    passes: Count;
    /** Between any two, the device may draw for others. */
    slices: Count;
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
  /** Absent for an ordinary edit. */
  kind?: RevisionKind;
  actor: string;
  label?: string;
  gesture?: string;
  ops: Ops;
};

export type SceneReset = {
  scene: string;
  epoch: string;
  rev: Count;
  reason: "deleted" | "forbidden" | "epoch" | "history" | "slow";
};

export type NodeTypeName = "root" | "group" | "transform" | "material" | "switch" | "lod" | "anchor" | "inline" | "instances" | "camera" | "light" | "light_off" | "fog" | "box" | "sphere" | "cylinder" | "cone" | "disk" | "plane" | "mesh" | "lines" | "points" | "text" | "animation" | "sound";

/** The top of a scene. There is one, with the id root. Until it has a light or an environment, the scene is lit by a studio that follows the camera. */
export type RootFields = GroupFields & {
  /** What shows where nothing is drawn. */
  background?: Color;
  /** Light that reaches every surface from all sides. */
  ambient_light?: Color;
  /** The surroundings that light the scene and show in its reflections: an equirectangular image, best a Radiance HDR; "studio"; or "none". By default the studio, until a light is attached. */
  environment?: Environment;
  /** Multiplies the environment's light. */
  environment_intensity?: number;
  /** Turns the environment about the up axis, in degrees. */
  environment_rotation?: number;
  /** An environment's image shows in place of the background, unless a view has its own. */
  environment_visible?: boolean;
  /** Blurs that background, as a surface of this roughness would. */
  environment_blur?: number;
  /** Multiplies the light from pbr and phong surfaces. */
  exposure?: number;
  /** The camera node that views use unless they have their own, or a switch that chooses one. */
  camera?: Id;
  /** The up axis, for cameras, imports and the studio lights. */
  up?: "y" | "z";
  /** For clients that show lengths. */
  meters_per_unit?: number;
  /** How much creases and corners dim the environment and ambient light, in antialiased pictures. By default 1 if there is an environment, and otherwise 0. */
  ambient_occlusion?: number;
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
  /** For pbr: the strength of a clear varnish over the surface. */
  clearcoat?: number;
  /** Of that varnish. */
  clearcoat_roughness?: number;
  /** For pbr: the colour that fibres catch at a slant, as on velvet. */
  sheen?: Color;
  /** Low keeps the sheen to the outline, and high spreads it. */
  sheen_roughness?: number;
  /** For pbr: 1 is thin glass, which reflects, and tints what is behind it with the base colour. */
  transmission?: number;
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
  /** Red multiplies clearcoat. */
  clearcoat_texture?: Texture;
  /** Multiplies the sheen. */
  sheen_texture?: Texture;
  /** Red multiplies transmission. */
  transmission_texture?: Texture;
  /** As in glTF. By default it blends when opacity is under 1, or the shape has opacities. */
  alpha_mode?: "opaque" | "mask" | "blend";
  /** For mask: less alpha is not drawn. */
  alpha_cutoff?: number;
  /** In a mesh without normals, edges sharper than this stay sharp. */
  crease_angle?: number;
  /** The faces that are neither drawn nor picked. By default back for closed solids, else none. */
  cull?: "back" | "front" | "none";
  /** Whether a shape shows its faces, their edges or their corners. */
  draw?: "filled" | "lines" | "points";
  /** In pixels. */
  line_width?: number;
  /** The side of a point's square, in pixels. */
  point_size?: number;
};

/** Moves what follows it, up to the end of a node that restores the transform. */
export type TransformFields = GroupFields;

/** Sets the appearance of what follows it, or of the nodes that name it. */
export type MaterialFields = GroupFields;

/** Visits one child; the others contribute nothing. As the root's camera, it chooses among the cameras below it. */
export type SwitchFields = GroupFields & {
  /** The index of the child to visit, "none" or "all". */
  which?: Which;
};

/** Shows one child, by its distance from the eye, for each view and each instance. Queries with no camera use child 0. */
export type LodFields = GroupFields & {
  /** Rising distances, in world units. Child i shows while the eye is nearer than ranges[i]; beyond them all, the last child does. */
  ranges?: ArrayValue;
  /** The point, in its own frame, that the distance is to. */
  center?: [number, number, number];
};

/** A group with a link. A pick below it reports the nearest one. */
export type AnchorFields = GroupFields & {
  /** Any text. The server never fetches it. */
  url?: string;
  /** What the link leads to, for people. */
  description?: string;
};

/** Shows a live subtree of another scene, or a model file that is loaded once and shared, as its first child. */
export type InlineFields = GroupFields & {
  /** The name of the scene to show a part of. */
  scene?: string;
  /** The top of that part, attached there or not. By default its root. */
  node?: Id;
  /** Or a model and what it refers to, by file name. The edit waits until it has been read. */
  files?: Files;
};

/** Draws its children once for each entry. The entries stay an array, so a million are cheap. */
export type InstancesFields = GroupFields & {
  /** 16 numbers for each entry, column-major. One that holds something not a number is skipped. */
  matrices?: ArrayValue;
  /** Or x, y, z for each entry. */
  positions?: ArrayValue;
  /** sRGB for each entry, which multiplies the colours below: 0 to 1, or 0 to 255 as u8. */
  colors?: ArrayValue;
};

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
  /** For perspective, in place of fov: {fx, fy, cx, cy} in pixels. With the width and height that those are for, they are scaled to a view of any size. */
  intrinsics?: Intrinsics;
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
  /** True lights the whole scene. False joins the state where it stands, and lights what follows; so does any light below a lod, instances or inline node. */
  global?: boolean;
  /** Whether shapes keep a directional or spot light from those behind them. */
  shadows?: boolean;
  /** The angle that the source spans, seen from what it lights. It blurs shadows with their distance from the shapes that cast them. */
  softness?: number;
};

/** Takes a light out of the state, for what follows it. */
export type LightOffFields = Pick<GroupFields, "name" | "visible" | "pickable" | "restore" | "translation" | "rotation" | "scale" | "matrix" | "label" | "meta"> & {
  /** The light node, global or not. All its instances go out. */
  light?: Id;
};

/** Fades what follows it with distance from the eye, in place of any earlier fog. */
export type FogFields = Pick<GroupFields, "name" | "visible" | "pickable" | "restore" | "translation" | "rotation" | "scale" | "matrix" | "label" | "meta"> & {
  /** How much of a surface is left at distance d: (end - d) / (end - start), exp(-density d), exp(-(density d)^2), or all of it. */
  mode?: "none" | "linear" | "exp" | "exp2";
  /** What surfaces fade to. The background does not. */
  color?: Color;
  /** For linear: where it begins. */
  start?: number;
  /** For linear: where nothing else is left. */
  end?: number;
  /** For exp and exp2. */
  density?: number;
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

/** A disk or a ring, centred on the origin and facing +Z. */
export type DiskFields = GroupFields & {
  /** Sizes and places the shape's own geometry, and not its children. */
  shape_matrix?: Transform;
  /** In local units. */
  radius?: number;
  /** Of the hole that makes it a ring. */
  inner_radius?: number;
  /** Divisions around the rim. */
  slices?: number;
};

/** A rectangle, centred on the origin and facing +Z. */
export type PlaneFields = GroupFields & {
  /** Sizes and places the shape's own geometry, and not its children. */
  shape_matrix?: Transform;
  /** Its sides along X and Y. */
  size?: [number, number];
};

/** Triangles or polygons. */
export type MeshFields = GroupFields & {
  /** Sizes and places the shape's own geometry, and not its children. */
  shape_matrix?: Transform;
  /** x, y, z for each vertex. One that is not a number is skipped. */
  positions?: ArrayValue;
  /** The vertices of each face in turn, counter-clockwise from the front. By default the vertices in order. */
  indices?: ArrayValue;
  /** x, y, z for each vertex. By default made with the crease angle. */
  normals?: ArrayValue;
  /** sRGB for each vertex: 0 to 1, or 0 to 255 as u8. */
  colors?: ArrayValue;
  /** Multiplies the opacity at each vertex: 0 to 1, or 0 to 255 as u8. */
  opacities?: ArrayValue;
  /** u, v for each vertex. (0, 0) is the top left of an image. */
  uvs?: ArrayValue;
  /** A second u, v for each vertex, for textures whose uv_set is 1. */
  uvs2?: ArrayValue;
  /** How many corners each face has. A face may be concave. By default all have 3. */
  face_sizes?: ArrayValue;
  /** sRGB for each face: 0 to 1, or 0 to 255 as u8. */
  face_colors?: ArrayValue;
  /** For each face, a material node whose set fields apply after the mesh's own, or null. */
  face_materials?: FaceMaterials;
  /** Morph targets, one after another. Each has an x, y, z displacement for every vertex. */
  morph_positions?: ArrayValue;
  /** The same for normals, if there are any. */
  morph_normals?: ArrayValue;
  /** How much of each morph target is added to the vertices. By default none of any. */
  morph_weights?: Numbers;
  /** The nodes, of any type, that carry the vertices with them, after any morph. */
  joints?: Ids;
  /** 16 numbers for each joint, column-major, that take the positions to that joint's frame. By default the identity. */
  inverse_bind_matrices?: ArrayValue;
  /** For each vertex in turn, places in joints. Every vertex has equally many. */
  joint_indices?: ArrayValue;
  /** The weight of each of joint_indices, 0 or more. A vertex's are scaled to add up to 1. */
  joint_weights?: ArrayValue;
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
  /** Multiplies the opacity at each vertex: 0 to 1, or 0 to 255 as u8. */
  opacities?: ArrayValue;
  /** True joins each vertex to the next. False takes them in pairs. */
  strip?: boolean;
  /** Morph targets, one after another. Each has an x, y, z displacement for every vertex. */
  morph_positions?: ArrayValue;
  /** The same for normals, if there are any. */
  morph_normals?: ArrayValue;
  /** How much of each morph target is added to the vertices. By default none of any. */
  morph_weights?: Numbers;
  /** The nodes, of any type, that carry the vertices with them, after any morph. */
  joints?: Ids;
  /** 16 numbers for each joint, column-major, that take the positions to that joint's frame. By default the identity. */
  inverse_bind_matrices?: ArrayValue;
  /** For each vertex in turn, places in joints. Every vertex has equally many. */
  joint_indices?: ArrayValue;
  /** The weight of each of joint_indices, 0 or more. A vertex's are scaled to add up to 1. */
  joint_weights?: ArrayValue;
};

/** A point cloud, drawn as squares of point_size pixels. */
export type PointsFields = GroupFields & {
  /** Sizes and places the shape's own geometry, and not its children. */
  shape_matrix?: Transform;
  /** x, y, z for each vertex. One that is not a number is skipped. */
  positions?: ArrayValue;
  /** sRGB for each vertex: 0 to 1, or 0 to 255 as u8. */
  colors?: ArrayValue;
  /** Multiplies the opacity at each vertex: 0 to 1, or 0 to 255 as u8. */
  opacities?: ArrayValue;
  /** Morph targets, one after another. Each has an x, y, z displacement for every vertex. */
  morph_positions?: ArrayValue;
  /** The same for normals, if there are any. */
  morph_normals?: ArrayValue;
  /** How much of each morph target is added to the vertices. By default none of any. */
  morph_weights?: Numbers;
  /** The nodes, of any type, that carry the vertices with them, after any morph. */
  joints?: Ids;
  /** 16 numbers for each joint, column-major, that take the positions to that joint's frame. By default the identity. */
  inverse_bind_matrices?: ArrayValue;
  /** For each vertex in turn, places in joints. Every vertex has equally many. */
  joint_indices?: ArrayValue;
  /** The weight of each of joint_indices, 0 or more. A vertex's are scaled to add up to 1. */
  joint_weights?: ArrayValue;
};

/** The outlines of text, flat or extruded, facing +Z. */
export type TextFields = GroupFields & {
  /** Sizes and places the shape's own geometry, and not its children. */
  shape_matrix?: Transform;
  /** One line or more. The first one's baseline is at y = 0. */
  text?: string;
  /** The height of an em; capitals are about 0.7 of it. */
  size?: number;
  /** Above 0 it is a solid this thick, centred on z = 0. */
  depth?: number;
  /** The part of each line that is at x = 0. */
  align?: "left" | "center" | "right";
  /** A TrueType or OpenType file. By default DejaVu Sans, which has Latin, Greek and Cyrillic. */
  font?: Asset;
  /** It turns about its origin to face each camera, upright. */
  billboard?: boolean;
  /** It is drawn and picked before whatever is in front of it. */
  on_top?: boolean;
  /** Flat text stands on a rectangle in a very dark shade of its colour, so that it can be read against anything. */
  plate?: boolean;
};

/** Moves other nodes' fields on the server's clock, so that all views agree, while a visible path leads to it. Playing makes no revisions. */
export type AnimationFields = Pick<GroupFields, "name" | "visible" | "pickable" | "restore" | "translation" | "rotation" | "scale" | "matrix" | "label" | "meta"> & {
  /** Keyframes on the fields of other nodes. */
  tracks?: Tracks;
  /** Whether its time runs. False holds it where it is; true after its end starts it again. */
  playing?: boolean;
  /** Whether it starts again after its last key. */
  loop?: boolean;
  /** Seconds of its time in one of the clock's. Below 0 it runs backwards. */
  speed?: number;
  /** Where it stands, or stood when it started. The server fills it in when it is paused. */
  time?: number;
  /** When it stood at time, in Unix seconds. The server fills it in. */
  started?: number;
  /** True makes it one of several to choose from, such as a walk and a run. It does nothing until it plays or has a time, and gives way to a clip that is chosen later. */
  clip?: boolean;
};

/** A sound for clients to play. The server keeps its state, and makes no noise. */
export type SoundFields = Pick<GroupFields, "name" | "visible" | "pickable" | "restore" | "translation" | "rotation" | "scale" | "matrix" | "label" | "meta"> & {
  /** An audio file that browsers can decode. */
  asset?: Asset;
  /** Setting it to true starts it, or starts it again. */
  playing?: boolean;
  /** Whether it starts again at its end. */
  loop?: boolean;
  /** Multiplies its amplitude. */
  volume?: number;
  /** Multiplies its speed, and so its pitch. */
  pitch?: number;
  /** Whether it comes from where the node is. */
  spatial?: boolean;
  /** When playing was set, in Unix seconds. The server fills it in. */
  started?: number;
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

/** Changes part of an array: a vertex, a face's colour. */
export type SpliceOp = {
  op: "splice";
  /** The node to act on. */
  id: Id;
  /** The name of an array field, or face_materials. */
  field: FieldName;
  /** Counts numbers, so vertex 2 of positions starts at 6. */
  start: number;
  /** How many to take out. By default the values overwrite as many. */
  remove?: number;
  /** What to put in, written as the field is. */
  values: SpliceValues;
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
  /** Go right after this child, if the parent has it, whatever the index. */
  after?: Id;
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
  /** Change its transform so that it stays where it is in the world. */
  keep_world?: boolean;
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

export type Op = AddOp | SetOp | SpliceOp | LinkOp | UnlinkOp | MoveOp | CopyOp | RemoveOp | ClearOp;

/** An image, and how to sample it. */
export type TextureObject = {
  /** A PNG, JPEG, BMP, WebP, TGA, SGI or Radiance HDR image. */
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
  /** 0 lays it on by a mesh's uvs, and 1 by its uvs2. */
  uv_set?: number;
};

/** Keyframes on one field of one node. */
export type Track = {
  /** The node to act on. */
  node: Id;
  /** The field to act on. */
  field: FieldName;
  /** Of the keys, in seconds: rising, from 0 on. */
  times: ArrayValue;
  /** One for each time, written as the field is. Values that are made of numbers may also be one slice of an asset. */
  values: KeyValues;
  /** By default linear for numbers, vectors, colours and rotations. Other fields can only step. */
  interpolation?: "step" | "linear" | "cubic";
  /** For cubic: each key's slope on arriving, for each second, in one flat list. By default the slope between its neighbours. */
  in_tangents?: ArrayValue;
  /** The same on leaving. Give both or neither. */
  out_tangents?: ArrayValue;
};

/** A pinhole camera's calibration. */
export type Intrinsics = {
  /** The focal length, in widths of a pixel. */
  fx: number;
  /** The focal length, in heights of a pixel. */
  fy: number;
  /** The principal point, in pixels right of the first column's centre. */
  cx: number;
  /** The principal point, in pixels below the top row's centre. */
  cy: number;
  /** Of the picture that the numbers are for. By default, the view's. */
  width?: number;
  /** With width. The numbers are scaled to a view's own height. */
  height?: number;
};

export interface FieldsByType {
  root: RootFields;
  group: GroupFields;
  transform: TransformFields;
  material: MaterialFields;
  switch: SwitchFields;
  lod: LodFields;
  anchor: AnchorFields;
  inline: InlineFields;
  instances: InstancesFields;
  camera: CameraFields;
  light: LightFields;
  light_off: LightOffFields;
  fog: FogFields;
  box: BoxFields;
  sphere: SphereFields;
  cylinder: CylinderFields;
  cone: ConeFields;
  disk: DiskFields;
  plane: PlaneFields;
  mesh: MeshFields;
  lines: LinesFields;
  points: PointsFields;
  text: TextFields;
  animation: AnimationFields;
  sound: SoundFields;
}

export interface Methods {
  /** Authenticates, and says who the client is. Optional when there is no token. */
  "session.hello": {
    params: {
      /** Needed if the server has one. */
      token?: string;
      /** What the client calls itself, in history and presence. */
      name?: string;
      /** The secret from an earlier hello, to be the same actor again. */
      resume?: string;
    };
    result: Hello;
  };
  /** The server's version, device, clock and limits. */
  "server.info": {
    params: Record<string, never>;
    result: ServerInfo;
  };
  /** The OpenRPC document of this server, with its node types and their fields. */
  "rpc.discover": {
    params: Record<string, never>;
    result: OpenRpcDocument;
  };
  /** Makes a token. Only its hash is kept, so this reply alone shows it. */
  "token.create": {
    params: {
      /** What it allows. */
      role: "viewer" | "editor" | "admin";
      /** The scenes that it is bound to. By default those of the caller's. */
      scenes?: Names;
      /** When it ends, in Unix seconds. By default with the caller's, if that does. */
      expires?: number;
      /** Or in how many seconds. */
      expires_in?: number;
      /** Whom or what it is for. */
      name?: string;
    };
    result: TokenDetails;
  };
  /** The tokens that have been made, and have not ended. */
  "token.list": {
    params: Record<string, never>;
    result: TokenList;
  };
  /** Ends a token, and closes its connections with 1008. */
  "token.revoke": {
    params: {
      /** From token.create or token.list. */
      id: string;
    };
    result: Nothing;
  };
  /** Makes a scene, at revision 0. */
  "scene.create": {
    params: {
      /** A letter, digit or _, then up to 127 of those, . and -. */
      scene: string;
      /** What it starts with. A studio has a camera, lights and a floor; the motorcycle and the robot are examples of the one rule. */
      template?: "empty" | "studio" | "motorcycle" | "robot";
      /** Leave a scene of that name as it is. */
      exist_ok?: boolean;
    };
    result: SceneVersion;
  };
  /** Makes a scene, at revision 0, that equals another. It shares the assets, and has none of the history. */
  "scene.copy": {
    params: {
      /** The scene's name. */
      scene: string;
      /** The new scene's name. */
      as: string;
      /** Refuse with conflict unless the scene is at this revision. */
      if_rev?: number;
    };
    result: SceneVersion;
  };
  /** Every scene that the token covers, sorted by name. */
  "scene.list": {
    params: Record<string, never>;
    result: SceneList;
  };
  /** Deletes a scene and its history, for good. Its views get view.closed, and its subscribers scene.reset. */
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
      /** Makes a retry safe: a request that repeats it gets the first reply. */
      key?: string;
      /** What the edit does, for people. */
      label?: string;
      /** The same for all the edits of one drag, which undo as one. */
      gesture?: string;
      /** For streams: only set ops, no undo, and no wait for the disk. */
      live?: boolean;
    };
    result: Edited;
  };
  /** Takes back the caller's latest step as a new revision, unless that would destroy another actor's later work. */
  "scene.undo": {
    params: {
      /** The scene's name. */
      scene: string;
      /** Drop the step, and change nothing else. */
      skip?: boolean;
      /** Refuse with conflict unless the scene is at this revision. */
      if_rev?: number;
      /** Makes a retry safe: a request that repeats it gets the first reply. */
      key?: string;
    };
    result: Undone;
  };
  /** Takes back the caller's latest undo, in the same way. */
  "scene.redo": {
    params: {
      /** The scene's name. */
      scene: string;
      /** Drop the step, and change nothing else. */
      skip?: boolean;
      /** Refuse with conflict unless the scene is at this revision. */
      if_rev?: number;
      /** Makes a retry safe: a request that repeats it gets the first reply. */
      key?: string;
    };
    result: Undone;
  };
  /** The revisions that are kept, newest first and without live ones, and what the caller could undo and redo. */
  "scene.history": {
    params: {
      /** The scene's name. */
      scene: string;
      /** List those before this revision, for a further page. */
      before?: number;
      /** The most to list. */
      limit?: number;
    };
    result: History;
  };
  /** Asks for scene.changed for each revision after the one returned, in order, and for presence and events. */
  "scene.subscribe": {
    params: {
      /** The scene's name. */
      scene: string;
      /** The revision that the client has. The later ones follow the reply, or scene.reset comes if they are not all kept. */
      since?: number;
      /** The epoch of that revision. */
      epoch?: string;
      /** The fields that ops should carry; false for none. By default all. */
      fields?: FieldChoice;
    };
    result: SceneVersion;
  };
  /** Ends the connection's subscription and presence, if it has any. */
  "scene.unsubscribe": {
    params: {
      /** The scene's name. */
      scene: string;
    };
    result: SceneVersion;
  };
  /** Changes the members of the caller's presence that it names, and tells the subscribers. It takes any others besides these. */
  "presence.set": {
    params: {
      /** The scene's name. */
      scene: string;
      /** By default the one given to session.hello. */
      name?: string | Null;
      /** To mark this actor with. */
      color?: Color | Null;
      /** Views that follow this actor take it. */
      camera?: CameraChoice | Null;
      /** What this actor has selected. */
      selection?: NodeRefs | Null;
    };
    result: Nothing;
  };
  /** Passes all its other parameters on to the subscribers, as the data of scene.event. */
  "scene.emit": {
    params: {
      /** The scene's name. */
      scene: string;
    };
    result: Nothing;
  };
  /** Stores the attachment under its hash, for as long as a scene names it or the limit unused_asset_seconds. */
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
      /** The model, if there are several. It may be a zip, or a path within one. */
      main?: string;
      /** By default the root; null for none. */
      parent?: Id | Null;
      /** The new group's. Its nodes are ID/1, ID/2 and so on. */
      id?: Id;
      /** First remove any node with this id, and any ID/1, ID/2 and so on. With no id, a whole scene's diorama file replaces this scene. */
      replace?: boolean;
      /** The file's up axis, to be turned to the scene's. By default the one that its format fixes, if any. */
      up?: "y" | "z";
      /** The new group's scale. */
      scale?: number;
      /** Send import.progress until the reply. */
      progress?: boolean;
      /** Refuse with conflict unless the scene is at this revision. */
      if_rev?: number;
      /** Makes a retry safe: a request that repeats it gets the first reply. */
      key?: string;
    };
    result: Imported;
  };
  /** Ends one of this connection's imports, ahead of the queue. That fails as cancelled, unless it has already made its revision. */
  "import.cancel": {
    params: {
      /** The id of the scene.import request. */
      request: RequestId;
    };
    result: Nothing;
  };
  /** The scene or one subtree, with its assets, as a file for scene.import. The file is the reply's attachment. */
  "scene.export": {
    params: {
      /** The scene's name. */
      scene: string;
      /** diorama is lossless. glb is what the scene shows, as binary glTF 2.0. */
      format?: "diorama" | "glb";
      /** The top of a part. By default the whole scene. In glb, a path keeps the appearance that the part inherits there. */
      node?: NodeRef;
      /** Refuse with conflict unless the scene is at this revision. */
      if_rev?: number;
    };
    result: Exported;
  };
  /** Adds a copy of a subtree with fewer triangles, or a lod of several, as one revision. The connection's later calls wait for it. */
  "scene.simplify": {
    params: {
      /** The scene's name. */
      scene: string;
      /** A shape, or the top of a subtree. */
      id: NodeRef;
      /** The share of triangles to keep. A falling list makes a lod. */
      ratio?: Amounts;
      /** Or how far the surface may move, in the node's own units. A rising list makes a lod. */
      error?: Amounts;
      /** The distance at which each simplified level takes over. By default where its error is about a pixel. */
      ranges?: Numbers;
      /** The result's id. By default the server chooses. */
      as?: Id;
      /** By default the original's if it has just one, else the root; null for none. */
      parent?: Id | Null;
      /** The result takes the original's places, or the one that a path names. The original is unlinked, and not removed. */
      replace?: boolean;
      /** Refuse with conflict unless the scene is at this revision. */
      if_rev?: number;
      /** Makes a retry safe: a request that repeats it gets the first reply. */
      key?: string;
    };
    result: Simplified;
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
  /** Takes points, directions or a pose from a node's frame or the world to another. */
  "node.convert": {
    params: {
      /** The scene's name. */
      scene: string;
      /** The frame that they are in. By default the world. */
      from?: NodeRef | Null;
      /** The frame that is wanted. By default the world. */
      to?: NodeRef | Null;
      /** Positions. */
      points?: Vectors;
      /** Vectors, which are turned and scaled but not moved. */
      directions?: Vectors;
      /** A frame, as a matrix or as steps. */
      pose?: Transform;
    };
    result: Converted;
  };
  /** Lists nodes in order, a shared one once for each path, into the contents of inlines. */
  "scene.traverse": {
    params: {
      /** The scene's name. */
      scene: string;
      /** Where to start, at depth 0: by default the root. It may be detached. */
      from?: NodeRef;
      /** Children before siblings, or level by level. */
      order?: "depth_first" | "breadth_first";
      /** Also visit each node after its children. */
      post?: boolean;
      /** Leave out what is invisible, what a switch has not chosen, and all but the first child of a lod. */
      active?: boolean;
      /** Visit a shared node on its first path alone. */
      once?: boolean;
      /** List only these. The walk is the same. */
      match?: Filter;
      /** Visit these, but nothing below them. */
      prune?: Filter;
      /** End after the first of these. */
      stop?: Filter;
      /** Go no deeper. By default there is no end. */
      max_depth?: number;
      /** What to add to each visit: path, type, child_count, place_count, world, duration, or any field. */
      include?: Include;
      /** The most visits in one reply. Large ones come fewer at a time. */
      limit?: number;
      /** From the last reply, with the same parameters, for the next page. */
      cursor?: string;
    };
    result: Traversed;
  };
  /** Counts of nodes and of what is drawn, and its bounds, area and volume. */
  "scene.stats": {
    params: {
      /** The scene's name. */
      scene: string;
      /** Only this subtree: all its instances, unless it is a path. A detached one is measured as if it were the scene. */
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
  /** One exact picture, and its depths, normals, ids and labels, as the reply's attachment. */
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
      /** Show this subtree, attached or not, as if it were the scene. */
      root?: NodeRef | Null;
      /** Show only these subtrees, where they are and lit as they are. */
      only?: NodeRefs | Null;
      /** Fields that differ in this view or picture alone. */
      overrides?: Overrides | Null;
      /** Section planes. What lies on the kept side of them all is shown. */
      clip?: SectionPlanes | Null;
      /** Outline these subtrees. Any that do not exist are passed over. */
      selection?: NodeRefs | Null;
      /** Outline this subtree, in another colour. */
      hover?: NodeRef | Null;
      /** Show a grid on the ground. */
      grid?: Grid | Null;
      /** Of colour, for each pixel. 1 turns antialiasing off. More are rounded up to a multiple of 4, and to 64 at most. */
      samples?: number;
      /** What to make, of color, depth, normal, id and label. By default color. */
      outputs?: Outputs;
      /** A file, or four bytes for each pixel, in rows from the top. */
      color_format?: "png" | "jpeg" | "rgba8";
      /** Show every animation, playing or not, as it is after playing so many seconds from its start. By default they are as they are now. */
      time?: number;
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
      /** Show this subtree, attached or not, as if it were the scene. */
      root?: NodeRef | Null;
      /** Show only these subtrees, where they are and lit as they are. */
      only?: NodeRefs | Null;
      /** Fields that differ in this view or picture alone. */
      overrides?: Overrides | Null;
      /** Section planes. What lies on the kept side of them all is shown. */
      clip?: SectionPlanes | Null;
      /** Outline these subtrees. Any that do not exist are passed over. */
      selection?: NodeRefs | Null;
      /** Outline this subtree, in another colour. */
      hover?: NodeRef | Null;
      /** Show a grid on the ground. */
      grid?: Grid | Null;
      /** What the client decodes. By default jpeg; png is always allowed. Naming it brings a whole frame. */
      codecs?: Codecs | Null;
      /** Whether moving frames may have a lower resolution, when the link or the drawing is slow. */
      adaptive?: boolean;
      /** An actor whose camera to take, until a camera or null is given. */
      follow?: string | Null;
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
      /** Show this subtree, attached or not, as if it were the scene. */
      root?: NodeRef | Null;
      /** Show only these subtrees, where they are and lit as they are. */
      only?: NodeRefs | Null;
      /** Fields that differ in this view or picture alone. */
      overrides?: Overrides | Null;
      /** Section planes. What lies on the kept side of them all is shown. */
      clip?: SectionPlanes | Null;
      /** Outline these subtrees. Any that do not exist are passed over. */
      selection?: NodeRefs | Null;
      /** Outline this subtree, in another colour. */
      hover?: NodeRef | Null;
      /** Show a grid on the ground. */
      grid?: Grid | Null;
      /** What the client decodes. By default jpeg; png is always allowed. Naming it brings a whole frame. */
      codecs?: Codecs | Null;
      /** Whether moving frames may have a lower resolution, when the link or the drawing is slow. */
      adaptive?: boolean;
      /** An actor whose camera to take, until a camera or null is given. */
      follow?: string | Null;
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
      /** How many pixels it may miss by. */
      radius?: number;
      /** Move the hit to the nearest one that shows within the radius. With no radius, to the nearest one of the shape that was hit. */
      snap?: "vertex" | "edge";
    };
    result: Picked;
  };
  /** The pickable instances that show in some pixel of a rectangle. */
  "view.pick_rect": {
    params: {
      /** What view.open returned. */
      view: number;
      /** Its first column. What lies outside the view is cut off. */
      x: number;
      /** Its first row. */
      y: number;
      /** In pixels. */
      width: number;
      /** In pixels. */
      height: number;
      /** Also list what is hidden behind the rest. */
      through?: boolean;
      /** Use this frame's camera and size, in place of the present ones. */
      frame?: number;
    };
    result: PickedPaths;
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
  /** An actor has come, changed its presence, or left. */
  "presence.changed": PresenceChanged;
  /** What an actor gave to scene.emit. */
  "scene.event": SceneEvent;
  /** How far a scene.import that asked for progress has come. */
  "import.progress": ImportProgress;
  /** A frame, with its images as the attachment. */
  "view.frame": Frame;
  /** The server has ended a view. */
  "view.closed": ViewClosed;
}
