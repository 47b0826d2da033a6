-- Format 1. docs/storage.md says what the blobs hold.

-- A deleted scene is named '/' and its id, until the rows that belong to it are gone.
CREATE TABLE scenes (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    rev INTEGER NOT NULL,
    summary BLOB NOT NULL,
    checkpoint_rev INTEGER NOT NULL DEFAULT 0,
    -- The totals of its revisions.
    kept INTEGER NOT NULL DEFAULT 0,
    kept_bytes INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE checkpoints (
    scene INTEGER NOT NULL,
    piece INTEGER NOT NULL,
    body BLOB NOT NULL,
    UNIQUE (scene, piece)
);

-- The short columns come first, so that reading them leaves the long ones on disk.
CREATE TABLE revisions (
    scene INTEGER NOT NULL,
    rev INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    head BLOB NOT NULL,
    earlier BLOB,
    body BLOB NOT NULL,
    inverse BLOB NOT NULL,
    UNIQUE (scene, rev)
);

CREATE TABLE live (
    scene INTEGER NOT NULL,
    node TEXT NOT NULL,
    body BLOB NOT NULL,
    UNIQUE (scene, node)
);

CREATE TABLE keys (
    scene INTEGER NOT NULL,
    rev INTEGER NOT NULL,
    time INTEGER NOT NULL,
    key TEXT NOT NULL,
    body BLOB NOT NULL,
    PRIMARY KEY (scene, rev)
) WITHOUT ROWID;

CREATE TABLE tokens (id TEXT PRIMARY KEY, body BLOB NOT NULL) WITHOUT ROWID;

CREATE TABLE assets (digest BLOB PRIMARY KEY, size INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE chunks (
    digest BLOB NOT NULL,
    start INTEGER NOT NULL,
    body BLOB NOT NULL,
    UNIQUE (digest, start)
);

-- The reasons to keep an asset:
--   a scene's history names it   scene, '',       the last revision that does
--   its checkpoint does          scene, '*',      the checkpoint's revision
--   a node's live values do      scene, the node, the revision at which they were saved
--   it was uploaded              0,     by whom,  when, in Unix seconds
--   its chunks are arriving      0,     '/',      when the last came; it has no row in assets yet
CREATE TABLE holds (
    scene INTEGER NOT NULL,
    holder TEXT NOT NULL,
    digest BLOB NOT NULL,
    latest INTEGER NOT NULL,
    PRIMARY KEY (digest, scene, holder)
) WITHOUT ROWID;

CREATE INDEX holds_by_age ON holds (scene, holder, latest);

CREATE TRIGGER collect_asset AFTER DELETE ON holds
WHEN NOT EXISTS (SELECT 1 FROM holds WHERE digest = old.digest)
BEGIN
    DELETE FROM assets WHERE digest = old.digest;
    DELETE FROM chunks WHERE digest = old.digest;
END;
