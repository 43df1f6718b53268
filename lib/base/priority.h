/* A thread's share of the processor. */
#pragma once

/* Makes the calling thread give way to those that answer people, for good. */
void nt_thread_give_way(void);
