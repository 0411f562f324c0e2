-- By key and not by revision, so that a replaced tool finds those of its unchanged endpoints.
CREATE TABLE vectors (key TEXT PRIMARY KEY, bytes BLOB NOT NULL) STRICT;
