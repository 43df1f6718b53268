/* A bank's cash traffic, the same for the same plan, in memory that does not grow with it. */
#pragma once

#include "lib/note/record.h"
#include "tools/simulator/mint.h"

enum {
    SIM_DEVICE_NAME_BYTES = 16,
};

typedef struct {
    guint64 notes; /* exactly this many sightings; status events come on top */
    guint64 seed;
    guint devices;
    guint days;
    gint64 end_ms;
    const SimCurrency *currency;
    gboolean without_status;
} SimPlan;

typedef enum {
    SIM_EXAMPLE_PAID_OUT,
    SIM_EXAMPLE_MISREAD,
    SIM_EXAMPLE_PARTLY_READ,
    SIM_EXAMPLE_CLONED,
    SIM_EXAMPLE_KINDS,
} SimExample;

typedef struct {
    /* `printed` is what the note really says. An account is not masked, as on a real machine. */
    void (*record)(const NtRecord *record, guint device, const NtSerial *printed,
                   gpointer user_data);
    /* Gets every cloned serial and a few of each other kind. Each also has an exact sighting. */
    void (*example)(SimExample kind, const NtSerial *printed, const NtSerial *read_as,
                    gpointer user_data);
    /* Optional. Asked between events. */
    gboolean (*should_stop)(guint64 notes_done, gpointer user_data);
    gpointer user_data;
} SimHandlers;

void sim_device_name(guint device, char name[SIM_DEVICE_NAME_BYTES]);
void sim_traffic_run(const SimPlan *plan, const SimHandlers *handlers);
