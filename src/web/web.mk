# The compiler does not list what the assembler takes in.
$(call object,src/web/html.c): src/web/page.css src/web/page.js
