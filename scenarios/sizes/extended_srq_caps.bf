badflow 1
# An SRQ for XRC or tags keeps to the device's limits as a basic one does.
vary kind need args = xrc xrc xrcd=domain, tags tag_matching max_tags=4
vary size caps = deep max_wr=dev.max_srq_wr, too_deep max_wr=dev.max_srq_wr*2, wide max_sge=dev.max_srq_sge, \
  too_wide max_sge=2^20
needs $need, mlx5

when kind=xrc: domain = open_xrcd
made = create_srq $args $caps
when size=too_deep|too_wide: expect made result=refused
when size=deep|wide: expect made result=ok if=model
