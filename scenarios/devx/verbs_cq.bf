badflow 1
# DevX reads the size of a CQ of verbs, and the moderation that it has set.
needs devx
vary via = plain, ex, devx

q = create_cq cqe=100 via=$via
set = devx_modify q devx_period=0x123 devx_max_count=0x4567
seen = devx_query q
expect seen cqe=q.cqe
expect seen devx_period=0x123 devx_max_count=0x4567 if=model
