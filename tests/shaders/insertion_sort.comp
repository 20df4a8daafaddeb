#version 460
// Sorts a local array, then searches it.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

int find(uint sorted[8], uint key) {
    int low = 0, high = 7;
    while (low <= high) {
        int middle = (low + high) / 2;
        if (sorted[middle] == key) return middle;
        if (sorted[middle] < key) low = middle + 1; else high = middle - 1;
    }
    return -low - 1;
}

void main() {
    uint items[8];
    for (int i = 0; i < 8; i++) {
        uint item = IN(i);
        int j = i;
        for (; j > 0 && items[j - 1] > item; j--) items[j] = items[j - 1];
        items[j] = item;
    }
    for (int i = 0; i < 8; i++) OUT(i) = items[i];
    OUT(8) = uint(find(items, IN(3)));
    OUT(9) = uint(find(items, IN(9)));
}
