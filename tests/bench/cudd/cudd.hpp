// Reelay's headers name CUDD, which only its monitors with quantifiers over data call. These
// declarations let `online_reelay.cpp` compile without it, and have no definitions to link.
#pragma once
#include <vector>

struct DdNode;

struct BDD {
    DdNode *getNode() const;
    BDD ExistAbstract(const BDD &) const;
    BDD UnivAbstract(const BDD &) const;
    BDD operator~() const;
    BDD operator*(const BDD &) const;
    BDD operator*=(const BDD &);
    bool operator==(const BDD &) const;
};

struct Cudd {
    Cudd(unsigned = 0, unsigned = 0);
    void AutodynDisable();
    BDD bddOne() const;
    BDD bddZero() const;
    BDD bddVar() const;
    BDD computeCube(const std::vector<BDD> &) const;
};
