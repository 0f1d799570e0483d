/* Watches what the user types into a sandbox, for the gestures that grant something. */
#pragma once

struct join;

/* The key of the list; Ctrl-V; a paste that may name an image. See command_gesture.c. */
#define GESTURE_LIST "list"
#define GESTURE_CLIPBOARD "clipboard"
#define GESTURE_PASTE "paste"

/* The `terminal` hook of plan/feature.h. */
void gestures_watch(struct join *join);
