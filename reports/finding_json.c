#include "reports/finding_json.h"

static json_t *variant_json(const Variant *variant) {
    const Sighting *sighting = &variant->sighting;
    return json_pack("{so so so sI sI}", "symptom", json_text(sighting->symptom), "ops",
                     json_texts(sighting->ops), "traits", json_texts(sighting->traits), "nodes",
                     (json_int_t)sighting->ops.count, "hits", (json_int_t)variant->hits);
}

json_t *finding_json(const Finding *finding) {
    const Sighting *smallest = finding_smallest(finding);
    json_t *object = json_pack(
        "{so ss so so so so so so}", "id", json_text(finding->id), "state",
        STATE_NAMES[finding->standing.state], "verdict", json_text(smallest->verdict), "backend",
        json_text(smallest->backend), "culprit", json_text(smallest->culprit), "title",
        json_text(smallest->title), "first_seen", json_text(finding->standing.first_seen),
        "last_seen", json_text(finding->standing.last_seen));
    for (Mark mark = MARK_DUPLICATE_OF; mark < MARK_COUNT; mark++)
        json_object_set_new(object, MARK_NAMES[mark], json_text(finding->marks[mark]));
    json_t *variants = json_array();
    FOR_EACH (variant, finding->variants)
        json_array_append_new(variants, variant_json(variant));
    json_object_update_new(object, variant_json(finding->variants.items));
    json_object_update_new(
        object, json_pack("{sI so}", "hits", (json_int_t)finding->hits, "variants", variants));
    return object;
}
