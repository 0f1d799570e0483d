/*
 * What passes between a process outside and a leader inside (see leader.h).
 *
 *   first session:   init sends any HANDOVER and then READY, or FAILED; the supervisor sends GO
 *   later sessions:  the client connects to init's socket and sends JOIN, or STOP
 *   then either:     the leader sends STARTED or FAILED, any RUNNING, STOPPED or PROBED, and EXITED
 */
#pragma once

enum session_message {
	/* With a description. */
	SESSION_FAILED,
	/* What a feature hands over. Init sends one for each that has `build` or `mounted`. */
	SESSION_HANDOVER,
	/* With the keeper's descriptors. */
	SESSION_READY,
	SESSION_GO,
	/* With a command: see command_send(). */
	SESSION_JOIN,
	/* The value is a signal for every process. Init keeps the connection open until it ends. */
	SESSION_STOP,

	/* With the master side of the terminal, if there is one. */
	SESSION_STARTED,
	/* The steps have succeeded. Sent only if the command asks for it. */
	SESSION_RUNNING,
	SESSION_STOPPED,
	/* The value says whether the command is waiting for input from the terminal. */
	SESSION_PROBED,
	/* The value is a wait status. */
	SESSION_EXITED,
	/* From init: nothing else runs in the sandbox any more. */
	SESSION_EMPTY,

	/* The value is a signal for the command, or for all that is in the foreground with it. */
	SESSION_SIGNAL,
	SESSION_SIGNAL_GROUP,
	SESSION_PROBE,
};
