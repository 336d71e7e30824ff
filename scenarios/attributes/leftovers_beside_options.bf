badflow 1
# An option of a creating call does not bring in the members that its mask leaves out.
needs model
vary object need create = srq srq create_srq, xrc_srq xrc "create_srq xrcd=shared", \
  tag_srq tag_matching "create_srq max_tags=4", unlocked mlx5 "create_cq cq_flags=single_threaded", \
  cq_in_domain parent_domain "create_cq pd=parent", wide mlx5 "create_cq cqe_size=128", \
  padded mlx5 "create_cq cqe_size=128 cq_flags=pad", compressed compression "create_cq compression=hash", \
  flagged mlx5 "create_qp type=ud create_flags=block_self_mcast_lb", scatter mlx5 "create_qp scatter=on", \
  builders memcpy "create_qp ops=memcpy", streams dci_streams "create_qp type=dc log_streams=1"
vary commands = methods, written
when commands=written: needs virtual
needs $need

choose commands=$commands
open_device
when object=xrc_srq: shared = open_xrcd
when object=cq_in_domain: parent = parent_domain
made = $create leftovers=yes
expect made result=ok
