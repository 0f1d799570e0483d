/* [limits]. */
