qr_test(basics LIBRARIES qr_base)
