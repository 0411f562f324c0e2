CREATE TABLE registry (version INTEGER NOT NULL) STRICT;
INSERT INTO registry VALUES (0);

-- A tool's revision is the registry's version when it was written. The other tables refer to it,
-- so rows of a replaced tool can never be taken for its successor's.
CREATE TABLE tools (
    revision INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    record TEXT NOT NULL
) STRICT;

CREATE TABLE headers (tool INTEGER PRIMARY KEY, spec TEXT NOT NULL) STRICT;

CREATE TABLE endpoints (
    tool INTEGER NOT NULL,
    name TEXT NOT NULL,
    fingerprint BLOB NOT NULL,
    spec TEXT NOT NULL,
    UNIQUE (tool, name)
) STRICT;

CREATE TABLE definitions (
    tool INTEGER NOT NULL,
    name TEXT NOT NULL,
    schema TEXT NOT NULL,
    UNIQUE (tool, name)
) STRICT;

CREATE TABLE indexes (tool INTEGER PRIMARY KEY, stamp BLOB NOT NULL, bytes BLOB NOT NULL) STRICT;
