badflow 1
# A signature that one mkey adds on the wire is checked and removed by the other.
needs signature
vary kind size = t10dif_crc 8, t10dif_csum 8, crc32 4, crc32c 4, crc64 8
vary block = 512, 4096
vary seed = ones, zeros
vary blocks = 1, 2
when kind=t10dif_crc block=512 seed=ones blocks=1: mirrors test_mkey_sig_t10dif
when kind=crc32 block=512 seed=ones blocks=1: mirrors test_mkey_sig_crc

a, b = pair scatter=off
near = reg_mr pd=a len=$block*$blocks
far = reg_mr pd=b len=$block*$blocks
source = create_mkey pd=a mkey_flags=indirect|signature
sink = create_mkey pd=b mkey_flags=indirect|signature
post_mkey a mkey=source sge=near:0:near.len wire_sig=$kind block=$block seed=$seed
post_mkey b mkey=sink sge=far:0:far.len wire_sig=$kind block=$block seed=$seed
settle
r = post_recv b sge=sink:0:$block*$blocks+$size*$blocks
w = post a sge=source:0:$block*$blocks+$size*$blocks
settle
sent = check_mkey source
received = check_mkey sink
expect r status=success
expect_bytes far:0:far.len same_as=near:0
expect sent error=none
expect received error=none
