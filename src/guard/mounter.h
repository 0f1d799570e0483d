/* The one process of the guard that can mount in the sandbox. It reads nothing that was written
 * there. */
#pragma once

/* Gets the namespaces from the supervisor, and then serves the server until that has gone. */
void mounter_run(int supervisor_fd, int server_fd);
