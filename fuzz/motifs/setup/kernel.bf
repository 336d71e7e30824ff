badflow 1
# A context under another kernel, or of a device with other limits and capabilities.
weight 6
needs virtual
vary way choices weight needs = older "commands=$commands" 6 "", by_number cqe_version_0=yes 8 mlx5,
	static static_uars=yes 3 mlx5, oldest "cqe_version_0=yes commands=no_ioctl" 2 mlx5,
	wide wide_cache_line=yes 1 mlx5, high high_uars=yes 1 mlx5, poor_mlx5 "lacks=$mlx5_lacks" 4 mlx5,
	poor_efa "lacks=$efa_lacks" 3 efa, short "queue_shift=4 short_wqes=yes" 1 "", clock clock_offset=255 1 mlx5,
	batches "tx_batch=$batch" 6 efa, future future_bits=yes 1 "", small_ring llq=half 1 efa, large_ring llq=double 1 efa,
	long min_sq_shift=1 2 efa
vary commands = wrapped, written, no_ioctl
vary mlx5_lacks = odp, implicit_odp, dm, dmabuf, null_mr, mw, xrc, atomic, devx, signature, memcpy, key_update,
	blueflame, clock, clock_info, extended_query, driver_query, cqe_pad, cqe_compression, dct_scatter, sqd2rts, ece
vary efa_lacks = dmabuf, read, write, rnr_retry, notifications, sgid, unsolicited, counters, wide_wqe
vary batch = 1, 3, 4, 5, 9, 65

choose $choices
open_device
a, b = pair
include traffic
