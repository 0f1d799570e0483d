# The compiler does not list what the assembler takes in.
$(call object,src/ssh/ssh.c): src/ssh/sshd.sh
