badflow 1
# Advice is refused unless each of its ranges is mapped, in an on-demand MR of its PD with the right.
needs odp, mlx5
vary fault args = pinned sge=pinned:0:64, key sge=paged:0:64:paged.lkey+1, pd "pd=other sge=paged:0:64", \
  rights "advice=prefetch_write sge=read_only:0:64", range sge=paged:128k:64, \
  unmapped sge=absent:0:64, second "sge=paged:0:64 sge=pinned:0:64", \
  advice "advice=invalid sge=paged:0:64", flags "advice_flags=2 sge=paged:0:64", empty ""

other = alloc_pd
pinned = reg_mr
paged = reg_mr access=local_write|on_demand
read_only = reg_mr access=on_demand
absent = reg_mr backing=unmapped
refused = advise_mr $args
taken = advise_mr sge=read_only:0:64
expect refused result=refused
expect taken result=ok
