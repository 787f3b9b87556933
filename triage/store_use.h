// What a store is opened for.
#pragma once

typedef enum {
    STORE_EXISTING,
    STORE_CREATE,
    STORE_SOURCE, // is left in its format, since an earlier release may still use it
} StoreUse;
