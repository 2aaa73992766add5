"""Results that may leave an enclave: aggregates only, none of them on few people."""
