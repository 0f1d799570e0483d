/* Moving bytes between one of this process's streams and a pipe of the command's. */
#pragma once

struct piped_stream {
	int outer_fd;
	/* Our end of the pipe, or -1 when this stream has none; and the command's end. */
	int inner_fd;
	int command_fd;
	/* Readable once the command has ended. */
	int done_fd;
	/* The errno of a failed write, or 0. */
	int failure;
};

/* Each is the body of a thread, and returns soon after `done_fd` has become readable. */
void *pipes_relay_input(void *stream);
void *pipes_relay_output(void *stream);
