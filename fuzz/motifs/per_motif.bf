badflow 1
# Axes that every motif may use. Each keeps one value throughout a motif and its parts.
vary api needs = auto "", wr wr_api
vary type weight needs = reliable 4 "", ud 1 ud, uc 1 uc, xrc 1 xrc, dc 1 dc
vary either_qp = a, b
vary len = 1, 4, 8, 12, 16, 17, 24, 31, 32, 33, 48, 60, 64, 65, 100, 128, 256, 1000, 4096
vary short_len = 1, 3, 4, 8, 12, 13, 16, 20, 28, 31, 32
vary few weight = 1 1, 2 2, 3 1, 4 1, 5 1, 8 1

# The last row is for devices that have none of the others, and skip the request.
vary one_sided_row one_sided weight needs = \
	write write 1 write,
	read read 2 read,
	fetch_add fetch_add 1 atomic,
	cmp_swap cmp_swap 1 atomic,
	any write 1 ""

vary block weight = 512 3, 520 1, 4048 1, 4096 1, 4160 1
vary sig weight = t10dif_crc 2, t10dif_csum 1, crc32 1, crc32c 1, crc64 1
