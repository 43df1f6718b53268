#include "sink/jobs/job.h"
#include "sink/retention/retention.h"
#include "sink/service/assembly.h"
#include "sink/watch/watch.h"
#include "sink/work/recount.h"
#include "sink/work/survey.h"

const NtWork *const nt_works[] = {
    &nt_recount_work, &nt_history_work,   &nt_webhook_work, &nt_reporters_work,
    &nt_job_work,     &nt_retention_work, &nt_survey_work,  NULL,
};
