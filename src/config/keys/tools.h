/* The user's own tools and keys. */
