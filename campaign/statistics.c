#include "campaign/statistics.h"

double statistics_tight_share(const Statistics *statistics) {
    Tightness total = {0};
    for (size_t type = 0; type < TYPE_COUNT; type++)
        tightness_add(&total, statistics->tightness[type]);
    return total.elements ? (double)total.tight / (double)total.elements : 0;
}
