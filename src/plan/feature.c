#include "plan/feature.h"

const struct feature *const features[FEATURE_COUNT] = {
#define FEATURE(name) &name##_feature,
#include "feature_list.h"
#undef FEATURE
};
