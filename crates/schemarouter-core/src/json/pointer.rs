//! JSON pointers, as RFC 6901 writes them.

/// The pointer to the member or item `key` of the value at `pointer`.
pub fn below(pointer: &str, key: &str) -> String {
    match key.contains(['~', '/']) {
        true => [pointer, "/", &key.replace('~', "~0").replace('/', "~1")].concat(),
        false => [pointer, "/", key].concat(),
    }
}

/// The keys and indices that a pointer follows.
pub fn steps(pointer: &str) -> impl Iterator<Item = String> {
    let tokens = pointer.split('/').skip(1);
    tokens.map(|token| token.replace("~1", "/").replace("~0", "~"))
}
