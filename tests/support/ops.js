// Builders for the ops of scene.edit. `keys` holds the op's other keys, such as `parent`.

export const add = (id, type, fields = {}, keys = {}) => ({ op: "add", id, type, fields, ...keys });
export const set = (id, fields) => ({ op: "set", id, fields });
export const link = (id, keys) => ({ op: "link", id, ...keys });
export const unlink = (id, keys) => ({ op: "unlink", id, ...keys });
export const move = (id, keys) => ({ op: "move", id, ...keys });
export const copy = (id, keys = {}) => ({ op: "copy", id, ...keys });
export const remove = (id, keys = {}) => ({ op: "remove", id, ...keys });
export const clear = () => ({ op: "clear" });
