//! The words that suffix rules do not cover.

/// PubMed's stop words.
pub(super) const STOP_WORDS: &str = "
    a about again all almost also although always among an and another any are as at be because been before
    being between both but by can could did do does done due during each either enough especially etc for
    found from further had has have having here how however i if in into is it its itself just kg km made
    mainly make may mg might ml mm most mostly must nearly neither no nor obtained of often on our overall
    perhaps pmid quite rather really regarding seem seen several should show showed shown shows
    significantly since so some such than that the their theirs them then there therefore these they this
    those through thus to upon use used using various very was we were what when which while with within
    without would";

/// Words that only look inflected.
const UNINFLECTED: &str = "
    afterwards alias always anything ascites atlas besides bias biceps caries ceiling diabetes during embed
    evening everything facies faeces feces forceps genetics herpes hundred infrared kindred kinetics lens
    measles menses morning mumps naked news nothing offspring ongoing pancreas perhaps pertussis
    pharmacokinetics quadriceps rabies scabies series sibling something sometimes species subspecies
    towards triceps whereas";

/// Each lemma, then its irregular forms.
const IRREGULAR: &str = "
    be:am,is,are,was,were,been,being have:has,had do:does,did,done go:goes,went,gone use:used,using
    agree:agreed arise:arose,arisen bear:borne become:became begin:began,begun bind:bound bleed:bled
    break:broke,broken breed:bred bring:brought build:built catch:caught choose:chose,chosen come:came
    die:died,dying draw:drew,drawn drive:drove,driven eat:ate,eaten fall:fell,fallen feed:fed feel:felt
    find:found freeze:froze,frozen get:got give:gave,given grow:grew,grown hold:held keep:kept
    know:knew,known lead:led lie:lied,lying lose:lost make:made meet:met overcome:overcame pay:paid run:ran
    say:said see:saw,seen seek:sought send:sent show:shown spend:spent take:took,taken teach:taught
    think:thought undergo:underwent,undergone understand:understood undertake:undertook,undertaken
    withdraw:withdrew,withdrawn write:wrote,written
    add:added,adding bias:biased,biases centre:centred create:created,creating focus:focused,focusing
    interfere:interfered,interfering adhere:adhered,adhering compete:competed,competing cite:cited
    excite:excited invite:invited delineate:delineated intervene:intervened,intervening route:routed
    taste:tasted waste:wasted,wasting breathe:breathing install:installed enroll:enrolled,enrolling
    color:colored tailor:tailored mimic:mimicked,mimicking traffic:trafficking
    child:children foot:feet goose:geese louse:lice man:men mouse:mice tooth:teeth woman:women
    calf:calves half:halves knife:knives leaf:leaves life:lives shelf:shelves wife:wives midwife:midwives
    ache:aches headache:headaches niche:niches calorie:calories gas:gases lens:lenses nose:noses
    alveolus:alveoli bacillus:bacilli bronchus:bronchi calculus:calculi embolus:emboli focus:foci
    fungus:fungi glomerulus:glomeruli locus:loci nucleus:nuclei stimulus:stimuli thrombus:thrombi
    villus:villi enterococcus:enterococci pneumococcus:pneumococci staphylococcus:staphylococci
    streptococcus:streptococci atrium:atria bacterium:bacteria cilium:cilia criterion:criteria
    epithelium:epithelia ganglion:ganglia genus:genera mitochondrion:mitochondria
    mycobacterium:mycobacteria ovum:ova phenomenon:phenomena serum:sera spectrum:spectra
    spermatozoon:spermatozoa taxon:taxa appendix:appendices cortex:cortices helix:helices index:indices
    matrix:matrices varix:varices axis:axes crisis:crises testis:testes
    big:bigger,biggest broad:broader early:earlier,earliest easy:easier fast:faster few:fewer
    good:better,best great:greater,greatest high:higher,highest large:larger,largest long:longer,longest
    low:lower,lowest old:older,oldest poor:poorer short:shorter,shortest slow:slower small:smaller,smallest
    strong:stronger,strongest weak:weaker wide:wider bad:worse,worst young:younger,youngest";

/// (form, lemma) for each word of the two lists.
pub(super) fn irregular<'a>() -> impl Iterator<Item = (&'a str, &'a str)> {
    let groups = IRREGULAR.split_ascii_whitespace().filter_map(|group| group.split_once(':'));
    let forms = groups.flat_map(|(lemma, forms)| forms.split(',').map(move |form| (form, lemma)));
    forms.chain(UNINFLECTED.split_ascii_whitespace().map(|word| (word, word)))
}
