# The compiler does not list what the assembler takes in.
$(call object,src/copy/commits.c): src/copy/commits.sh
