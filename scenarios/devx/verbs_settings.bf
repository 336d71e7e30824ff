badflow 1
# The firmware has the moderation that ibv_modify_cq was given.
needs devx, moderation, model
vary count period = 0x5a 0x3c, 1 0xfff, 0xffff 1

queue = create_cq
set = modify_cq queue cq_count=$count cq_period=$period
seen = devx_query queue
expect set result=ok
expect seen devx_max_count=$count devx_period=$period
