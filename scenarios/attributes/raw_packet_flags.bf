badflow 1
# A flag that needs a raw packet QP, or the right to make one, is refused.
needs mlx5
vary flag args = none "", fcs create_flags=scatter_fcs, cvlan create_flags=cvlan_stripping, \
  tunnel qp_flags=tunnel_offloads, unicast qp_flags=self_unicast, multicast qp_flags=self_multicast, \
  underlay create_flags=source_qpn

made = create_qp type=ud via=dv $args
when flag=none: expect made result=ok
when flag!=none: expect made result=refused
