/* [guard]. */
