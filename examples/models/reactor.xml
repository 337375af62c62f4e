<?xml version="1.0" encoding="UTF-8"?>
<sbml xmlns="http://www.sbml.org/sbml/level3/version2/core" level="3" version="2">
  <model id="reactor" substanceUnits="item">
    <listOfFunctionDefinitions>
      <functionDefinition id="logistic">
        <math xmlns="http://www.w3.org/1998/Math/MathML">
          <lambda>
            <bvar><ci>x</ci></bvar>
            <bvar><ci>limit</ci></bvar>
            <apply><times/>
              <ci>x</ci>
              <apply><minus/><cn>1</cn><apply><divide/><ci>x</ci><ci>limit</ci></apply></apply>
            </apply>
          </lambda>
        </math>
      </functionDefinition>
    </listOfFunctionDefinitions>
    <listOfCompartments>
      <compartment id="vessel" size="2" constant="true"/>
    </listOfCompartments>
    <listOfSpecies>
      <species id="Cells" compartment="vessel" initialAmount="10" hasOnlySubstanceUnits="true" boundaryCondition="false" constant="false"/>
      <species id="Harvests" compartment="vessel" initialAmount="0" hasOnlySubstanceUnits="true" boundaryCondition="false" constant="false"/>
    </listOfSpecies>
    <listOfParameters>
      <parameter id="rate" value="0.5" constant="true"/>
      <parameter id="density" constant="false"/>
    </listOfParameters>
    <listOfRules>
      <assignmentRule variable="density">
        <math xmlns="http://www.w3.org/1998/Math/MathML">
          <apply><divide/><ci>Cells</ci><ci>vessel</ci></apply>
        </math>
      </assignmentRule>
    </listOfRules>
    <listOfReactions>
      <reaction id="division" reversible="false">
        <listOfReactants><speciesReference species="Cells" stoichiometry="1" constant="true"/></listOfReactants>
        <listOfProducts><speciesReference species="Cells" stoichiometry="2" constant="true"/></listOfProducts>
        <kineticLaw>
          <math xmlns="http://www.w3.org/1998/Math/MathML">
            <apply><times/>
              <ci>vessel</ci>
              <ci>rate</ci>
              <apply><ci>logistic</ci><ci>density</ci><cn>50</cn></apply>
            </apply>
          </math>
        </kineticLaw>
      </reaction>
    </listOfReactions>
    <listOfEvents>
      <event id="harvest" useValuesFromTriggerTime="true">
        <trigger initialValue="false" persistent="true">
          <math xmlns="http://www.w3.org/1998/Math/MathML">
            <apply><geq/><ci>density</ci><cn>20</cn></apply>
          </math>
        </trigger>
        <listOfEventAssignments>
          <eventAssignment variable="Cells">
            <math xmlns="http://www.w3.org/1998/Math/MathML"><cn>10</cn></math>
          </eventAssignment>
          <eventAssignment variable="Harvests">
            <math xmlns="http://www.w3.org/1998/Math/MathML">
              <apply><plus/><ci>Harvests</ci><cn>1</cn></apply>
            </math>
          </eventAssignment>
        </listOfEventAssignments>
      </event>
    </listOfEvents>
  </model>
</sbml>
