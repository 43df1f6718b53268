#include "lib/base/priority.h"

#ifdef __linux__
#include <sys/resource.h>
#endif

enum {
    NICENESS = 10
};

void nt_thread_give_way(void)
{
#ifdef __linux__ /* elsewhere this would be the whole process's */
    setpriority(PRIO_PROCESS, 0, NICENESS);
#endif
}
