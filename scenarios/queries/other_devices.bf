badflow 1
# Every query follows a device or a kernel that has less, or more, than the usual one.
needs virtual
vary device choice = no_paging lacks=odp|dm, no_devx lacks=devx, no_lag lacks=lag,
	no_offloads lacks=signature|memcpy, no_blueflame lacks=blueflame, no_clock lacks=clock,
	no_clock_info lacks=clock_info, plain_query lacks=extended_query,
	no_driver_query lacks=driver_query, no_reads lacks=read|sgid, no_writes lacks=write|rnr_retry,
	plain_cqes lacks=cqe_pad|unsolicited, no_compression lacks=cqe_compression,
	future_bits future_bits=yes, old_cqes cqe_version_0=yes, static_uars static_uars=yes,
	moved_clock clock_offset=255, short_queues queue_shift=2, any_batch tx_batch=1

choose $choice
open_device
device = query_device_ex
query_rt_values
query_mlx5_device
query_mlx5_port
get_clock_info
query_efa_device
q = create_cq
a = create_qp cq=q
init_obj a
init_obj q
expect device result=ok device_max_cqe=dev.max_cqe
