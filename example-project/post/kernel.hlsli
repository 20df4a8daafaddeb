float Weight(int offset) {
    return (RADIUS + 1.0 - abs(offset)) / ((RADIUS + 1.0) * (RADIUS + 1.0));
}
