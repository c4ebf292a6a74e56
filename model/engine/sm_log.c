/* The log of which kernel held how much of which SMs. A group gets one span when it ends, unless another resource has
 * become its SMs' most taken in between. */
#include "model/engine/bank.h"

/* The share of one SM's resource that a group holds. */
static double share_of(const struct device *device, const struct group *group, enum resource resource)
{
    const struct kernel_shape *shape = group->kernel->shape;
    double blocks = group->blocks;
    switch (resource) {
    case BY_THREADS: return blocks * shape->warps / warps_per_sm(device);
    case BY_REGISTERS: return blocks * shape->registers / device->registers_per_sm;
    case BY_SHARED: return blocks * shape->shared_bytes / MAX(device->shared_per_sm, 1);
    default: return blocks / device->blocks_per_sm;
    }
}

static double share_taken(const struct device *device, const struct bank *bank, enum resource resource)
{
    double share = 0;
    for (int i = 0; i < bank->group_count; i++) share += share_of(device, &bank->groups[i], resource);
    return share;
}

/* A kernel without a grid has all the threads that others leave. */
static enum resource most_taken(const struct device *device, const struct bank *bank)
{
    const double rounding = 1e-9;
    enum resource most = BY_THREADS;
    double most_share = bank_is_closed(bank) ? 1 : share_taken(device, bank, BY_THREADS);
    for (enum resource resource = BY_REGISTERS; resource <= BY_BLOCKS; resource++) {
        double share = share_taken(device, bank, resource);
        if (share > most_share + rounding) most = resource, most_share = share;
    }
    return most;
}

static bool has_sm(const struct bank *bank, int sm)
{
    return bank->members[sm / 64] >> sm % 64 & 1;
}

static void log_group(struct sm_array *sms, const struct bank *bank, const struct group *group, double until_ns)
{
    struct sm_usage *log = sms->log;
    double share = share_of(sms->device, group, bank->resource);
    if (group->kernel->shape->form == FORM_FILLS) share += 1 - share_taken(sms->device, bank, BY_THREADS);
    struct sm_span span = {.start_ns = sms->epoch_ns + llround(MAX(group->since_ns, bank->cut_ns)),
                           .end_ns = sms->epoch_ns + llround(until_ns),
                           .call = group->kernel->task,
                           .share = (float)share,
                           .resource = bank->resource};
    for (int sm = 0; sm < sms->device->sm_count && span.end_ns > span.start_ns; sm++) {
        if (!has_sm(bank, sm)) continue;
        int first = sm;
        while (sm < sms->device->sm_count && has_sm(bank, sm)) sm++;
        span.first_sm = (uint16_t)(sms->first_sm + first);
        span.sm_count = (uint16_t)(sm - first);
        if (ARRAY_RESERVE(log->spans, log->capacity, log->count + 1))
            log->spans[log->count++] = span;
        else
            sms->notices->out_of_memory = true;
    }
}

static void cut_at(struct sm_array *sms, struct bank *bank, double ns)
{
    for (int i = 0; i < bank->group_count; i++) log_group(sms, bank, &bank->groups[i], ns);
    bank->cut_ns = ns;
}

void bank_log(struct sm_array *sms, struct bank *bank, const struct group *ending)
{
    enum resource resource = sms->now_ns > bank->steady_ns ? most_taken(sms->device, bank) : bank->resource;
    if (resource != bank->resource) cut_at(sms, bank, bank->steady_ns);
    bank->resource = (uint8_t)resource;
    bank->steady_ns = sms->now_ns;
    /* The share of a kernel without a grid changes with every other, and an empty bank's clock may have restarted. */
    if (bank_is_closed(bank) || bank->group_count == 0) cut_at(sms, bank, sms->now_ns);
    if (ending) log_group(sms, bank, ending, sms->now_ns);
}

void bank_cut_log(struct sm_array *sms, struct bank *bank)
{
    bank_log(sms, bank, NULL);
    cut_at(sms, bank, sms->now_ns);
}

void sm_array_cut_log(struct sm_array *sms)
{
    for (int i = 0; sms->log && i < sms->bank_count; i++) bank_cut_log(sms, sms->banks[i]);
}
