badflow 1
# A flag that only a raw packet QP can have is refused on any other.
needs mlx5
vary flag args = none "", fcs create_flags=scatter_fcs, cvlan create_flags=cvlan_stripping, \
  tunnel qp_flags=tunnel_offloads, unicast qp_flags=self_unicast, multicast qp_flags=self_multicast

made = create_qp type=ud via=dv $args
when flag=none: expect made result=ok
when flag!=none: expect made result=refused
