/* [agent]. */
