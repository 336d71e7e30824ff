badflow 1
# A CQ that is created with several options has each of them: its channel, its readers and its format.
needs model, mlx5
vary options size args = flags 64 "via=ex cq_flags=single_threaded|ignore_overrun", \
  padded 128 "cqe_size=128 cq_flags=single_threaded|ignore_overrun|pad", \
  compressed 128 "cqe_size=128 cq_flags=ignore_overrun|pad compression=hash", \
  locked 64 "cqe_size=64 cq_flags=ignore_overrun compression=csum"
vary clock = timestamp, wallclock
vary commands = methods, written
when commands=written: needs virtual

choose commands=$commands
open_device
events = create_channel
parent = parent_domain allocator=own domain_flags=pd_context
queue = create_cq cqe=7 channel=events vector=1 pd=parent readers=byte_len|imm|qp_num|src_qp|slid|sl|$clock $args
a, b = pair cq=queue
modify_cq queue cq_count=1 cq_period=3
arm_cq queue
r = post_recv a
w = post b op=send_imm len=48
got = get_cq_event events
settle
ring = init_obj queue
expect got result=ok
expect r status=success data=w byte_len=48
expect ring dvcq_cqe_size=$size
