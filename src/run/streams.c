#include "run/streams.h"

#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <sys/sysmacros.h>

#include "base/file.h"

enum {
	CHUNK_SIZE = 64 << 10,
	/* A command that has read this much of a pipe is taken to want all of it. */
	PEEK_SIZE_MAX = 4 << 20
};

/* False once the command has ended. */
static bool wait_for(const struct stream *stream, int fd, short events)
{
	struct pollfd polled[] = { { stream->done_fd, POLLIN, 0 }, { fd, events, 0 } };

	return TEMP_FAILURE_RETRY(poll(polled, 2, -1)) > 0 && !polled[0].revents;
}

static ssize_t unread(int fd)
{
	int count = 0;

	ioctl(fd, FIONREAD, &count);
	return count;
}

/*
 * Shows the command a pipe's content without taking it, and takes only what the command read, as
 * `while read line; do dev-sandbox ...; done` needs. Our pipe has one slot, so it is writable
 * exactly when the command has read all of it. Returns false at the end.
 */
static bool lend_input(const struct stream *stream, char *chunk)
{
	fcntl(stream->inner_fd, F_SETPIPE_SZ, 1);
	for (ssize_t total = 0; total < PEEK_SIZE_MAX;) {
		if (!wait_for(stream, stream->outer_fd, POLLIN) ||
		    !wait_for(stream, stream->inner_fd, POLLOUT))
			return false;

		ssize_t lent =
			tee(stream->outer_fd, stream->inner_fd, CHUNK_SIZE, SPLICE_F_NONBLOCK);

		if (lent < 0 && errno == EAGAIN)
			continue;
		if (lent <= 0)
			return false;
		if (!wait_for(stream, stream->inner_fd, POLLOUT))
			lent -= MIN(lent, unread(stream->command_fd));
		if (read(stream->outer_fd, chunk, (size_t)lent) < 0)
			return false;
		total += lent;
	}
	fcntl(stream->inner_fd, F_SETPIPE_SZ, 4 * CHUNK_SIZE);
	return true;
}

static void *relay_input(void *context)
{
	struct stream *stream = context;
	auto_free char *chunk = must(malloc(CHUNK_SIZE));
	struct stat status;
	ssize_t length, left = 0, taken = 0;
	bool more = fstat(stream->outer_fd, &status) < 0 || !S_ISFIFO(status.st_mode) ||
		    lend_input(stream, chunk);

	while (more && !left && wait_for(stream, stream->outer_fd, POLLIN)) {
		length = read(stream->outer_fd, chunk, CHUNK_SIZE);
		more = length > 0 || (length < 0 && errno == EAGAIN);
		taken += MAX(length, 0);
		for (left = MAX(length, 0); left && wait_for(stream, stream->inner_fd, POLLOUT);) {
			ssize_t written =
				write(stream->inner_fd, chunk + length - left, (size_t)left);

			left -= MAX(written, 0);
		}
	}
	close(stream->inner_fd);
	wait_for(stream, -1, 0);
	/* The command can add to its own pipe, so no more goes back than was taken. */
	lseek(stream->outer_fd, -MIN(taken, left + unread(stream->command_fd)), SEEK_CUR);
	return NULL;
}

static void *relay_output(void *context)
{
	struct stream *stream = context;
	auto_free char *chunk = must(malloc(CHUNK_SIZE));
	struct pollfd polled[] = { { stream->inner_fd, POLLIN, 0 },
				   { stream->done_fd, POLLIN, 0 },
				   { stream->outer_fd, 0, 0 } };
	/* What a joined command left in the background may write for ever. */
	ssize_t length, left = SSIZE_MAX;

	while (left > 0 && TEMP_FAILURE_RETRY(poll(polled, 3, -1)) > 0 &&
	       !(polled[2].revents & POLLERR)) {
		if (polled[1].revents)
			left = MIN(left, unread(stream->inner_fd));
		if (polled[2].revents)
			polled[2].fd = -1;
		length = read(stream->inner_fd, chunk, CHUNK_SIZE);
		if (length < 0 && errno == EAGAIN)
			continue;
		if (length <= 0)
			break;
		if (file_write(stream->outer_fd, chunk, (size_t)length) < 0) {
			stream->failure = errno == EPIPE || errno == ECONNRESET ? 0 : errno;
			break;
		}
		left -= length;
	}
	/* Each side now finds the other gone: the command by SIGPIPE, our reader by end of file. */
	close(stream->inner_fd);
	if (stream->outer_fd == STDOUT_FILENO) {
		auto_close int null_fd = open("/dev/null", O_WRONLY | O_CLOEXEC);

		dup2(null_fd, STDOUT_FILENO);
	}
	return NULL;
}

int streams_open(struct streams *streams, struct command_streams *command, bool on_console,
		 struct error *err)
{
	struct stat status[3];
	int ends[2], *fds = command->fds;

	streams->terminal_fd = -1;
	for (int fd = 0; fd < 3; fd++)
		streams->of[fd] = (struct stream){ fd, -1, -1, -1 };
	for (int fd = 0; fd < 3; fd++) {
		struct stream *stream = &streams->of[fd];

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
	for (struct stream *stream = streams->of; stream < streams->of + 3 && !failure; stream++) {
		bool input = stream->outer_fd == STDIN_FILENO;

		if (stream->inner_fd < 0)
			continue;
		if (!input)
			close(stream->command_fd);
		stream->done_fd = eventfd(0, EFD_CLOEXEC);
		failure = stream->done_fd < 0
				  ? errno
				  : pthread_create(&stream->thread, NULL,
						   input ? relay_input : relay_output, stream);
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

	for (struct stream *stream = streams->of; stream < streams->of + 3; stream++)
		if (stream->done_fd >= 0)
			eventfd_write(stream->done_fd, 1);
	for (struct stream *stream = streams->of; stream < streams->of + 3; stream++) {
		if (stream->done_fd >= 0)
			pthread_join(stream->thread, NULL);
		failure = failure ? failure : stream->failure;
	}
	errno = failure;
	return failure ? error_errno(err, "cannot write the command's output") : 0;
}
