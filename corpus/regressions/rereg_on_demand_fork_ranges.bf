badflow 1
# Moving an on-demand MR gives back a range that was never protected from forks, and protects the new one for good.
needs mlx5, odp
memory = reg_mr access=local_write|on_demand
rereg_mr memory offset=64 len=128
