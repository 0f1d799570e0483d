#include "run/streams.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

int streams_open(struct streams *streams, struct command_streams *command, bool on_console,
		 struct error *err)
{
	struct stat status[3];
	int ends[2], *fds = command->fds;

	streams->terminal_fd = -1;
	for (int fd = 0; fd < 3; fd++)
		streams->of[fd] = (struct piped_stream){ fd, -1, -1, -1 };
	for (int fd = 0; fd < 3; fd++) {
		struct piped_stream *stream = &streams->of[fd];

		if (fstat(fd, &status[fd]) < 0 ||
		    (S_ISCHR(status[fd].st_mode) && status[fd].st_rdev == makedev(1, 3))) {
			fds[fd] = STREAM_NULL;
		} else if (isatty(fd) &&
			   (streams->terminal_fd < 0 ||
			    status[fd].st_rdev == status[streams->terminal_fd].st_rdev)) {
			fds[fd] = STREAM_TERMINAL;
			streams->terminal_fd = streams->terminal_fd < 0 ? fd : streams->terminal_fd;
		} else if (fd == 2 && on_console && fds[1] == STREAM_TERMINAL) {
			/* On a console, our own standard error is only for our own messages. */
			fds[fd] = STREAM_TERMINAL;
		} else if (fd == 2 && fds[1] >= 0 && status[1].st_dev == status[2].st_dev &&
			   status[1].st_ino == status[2].st_ino) {
			/* One pipe keeps the two in order. */
			fds[fd] = fds[1];
		} else if (pipe2(ends, O_CLOEXEC) == 0) {
			fds[fd] = stream->command_fd = ends[fd != 0];
			stream->inner_fd = ends[fd == 0];
			fcntl(stream->inner_fd, F_SETFL, O_NONBLOCK);
		} else {
			return error_errno(err, "cannot make a pipe");
		}
	}
	return 0;
}

int streams_start(struct streams *streams, struct error *err)
{
	sigset_t all, before;
	int failure = 0;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	for (struct piped_stream *stream = streams->of; stream < streams->of + 3 && !failure;
	     stream++) {
		bool input = stream->outer_fd == STDIN_FILENO;

		if (stream->inner_fd < 0)
			continue;
		if (!input)
			close(stream->command_fd);
		stream->done_fd = eventfd(0, EFD_CLOEXEC);
		failure = stream->done_fd < 0
				  ? errno
				  : pthread_create(&streams->threads[stream->outer_fd], NULL,
						   input ? pipes_relay_input : pipes_relay_output,
						   stream);
		if (failure)
			stream->done_fd = -1;
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	errno = failure;
	return failure ? error_errno(err, "cannot start a thread") : 0;
}

int streams_finish(struct streams *streams, struct error *err)
{
	int failure = 0;

	for (struct piped_stream *stream = streams->of; stream < streams->of + 3; stream++)
		if (stream->done_fd >= 0)
			eventfd_write(stream->done_fd, 1);
	for (struct piped_stream *stream = streams->of; stream < streams->of + 3; stream++) {
		if (stream->done_fd >= 0)
			pthread_join(streams->threads[stream->outer_fd], NULL);
		failure = failure ? failure : stream->failure;
	}
	errno = failure;
	return failure ? error_errno(err, "cannot write the command's output") : 0;
}
