(* Arms and rounds, and the operators that range over them. *)

Lemma whole_INR n : whole (INR n). Proof. rewrite INR_IZR_INZ. apply whole_number. Qed.
Lemma count_below n a : (S n <= Z.to_nat (Int_part a))%nat <-> INR n + 1 <= a.
Proof.
  destruct (base_Int_part a). rewrite INR_IZR_INZ, <- plus_IZR. split; intro L.
  - apply Rle_trans with (IZR (Int_part a)); [apply IZR_le; lia | easy].
  - assert (Z.of_nat n + 1 < Int_part a + 1)%Z by (apply lt_IZR; rewrite (plus_IZR (Int_part a)); lra). lia.
Qed.
Lemma count_INR n : Z.to_nat (Int_part (INR n)) = n. Proof. rewrite Int_part_INR. lia. Qed.
Lemma natural a : whole a -> 0 <= a -> exists n, a = INR n.
Proof. intros [n ->] P. apply le_IZR in P. exists (Z.to_nat n). rewrite INR_IZR_INZ. f_equal. lia. Qed.
Lemma positive_natural a : whole a -> 1 <= a -> exists n, a = INR (S n) /\ a - 1 = INR n.
Proof.
  intros W P. destruct (natural (a - 1)) as [n N]; [apply whole_minus, whole_number; easy | lra |].
  exists n. rewrite S_INR. lra.
Qed.
Lemma in_arms K i : In i (arms K) <-> is_arm K i.
Proof.
  unfold arms, is_arm. rewrite in_map_iff. split.
  - intros (n & <- & N). apply in_seq in N. generalize (whole_INR n) (pos_INR n) (proj1 (count_below n K) ltac:(lia)).
    split; [easy | lra].
  - intros (W & P & L). destruct (natural i W P) as [n ->]. exists n. rewrite in_seq.
    generalize (proj2 (count_below n K) ltac:(lra)). split; [easy | lia].
Qed.
Lemma in_rounds T t : In t (rounds T) <-> is_round T t.
Proof.
  unfold rounds. rewrite <- seq_shift, map_map, (map_ext _ (fun n => INR n + 1) S_INR), <- (map_map INR (fun k => k + 1)).
  rewrite in_map_iff. split.
  - intros (i & <- & A). apply in_arms in A as [W ?]. split; [apply whole_plus, whole_number; easy | lra].
  - intros [W ?]. exists (t - 1). split; [ring|]. apply in_arms. split; [apply whole_minus, whole_number; easy | lra].
Qed.
Lemma first_arm {K} : is_size K -> is_arm K 0. Proof. intros []. split; [apply whole_number | lra]. Qed.
Lemma first_round {T} : is_size T -> is_round T 1. Proof. intros []. split; [apply whole_number | lra]. Qed.
Lemma last_round {T} : is_size T -> is_round T T. Proof. intros []. split; [easy | lra]. Qed.
Lemma no_rounds : rounds 0 = []. Proof. unfold rounds. change 0 with (INR 0). now rewrite count_INR. Qed.
Lemma one_more_round {T t} : is_round T t -> rounds t = rounds (t - 1) ++ [t].
Proof.
  intros (W & P & _). destruct (positive_natural t W P) as (n & A & ->). subst.
  unfold rounds. now rewrite !count_INR, seq_S, map_app.
Qed.
Lemma induction_on_rounds T (P : R -> Prop) :
  P 0 -> (forall t, is_round T t -> P (t - 1) -> P t) -> forall t, is_round T t -> P t /\ P (t - 1).
Proof.
  intros Base Step. assert (All : forall n, INR n <= T -> P (INR n)).
  { induction n; [easy|]. intro L. generalize (S_INR n) (pos_INR n) (whole_INR (S n)). intros.
    apply Step; [split; [easy | lra]|]. replace (INR (S n) - 1) with (INR n) by lra. apply IHn. lra. }
  intros t (W & L & U). destruct (positive_natural t W L) as (n & A & B).
  rewrite B. rewrite A at 1. split; apply All; lra.
Qed.
Lemma state_first {A} f (a : A) : fold_left f (rounds 0) a = a. Proof. now rewrite no_rounds. Qed.
Lemma state_next {A T t} f (a : A) : is_round T t -> fold_left f (rounds t) a = f (fold_left f (rounds (t - 1)) a) t.
Proof. intro N. now rewrite (one_more_round N), fold_left_app. Qed.

(* What the kernel's `apply` and `linearity` need of an operator that ranges over `domain` *)
Record Monotone {A} (domain : A -> Prop) (op : (A -> R) -> R) (one : R) : Prop := {
  weakly : forall f g, (forall a, domain a -> f a <= g a) -> op f <= op g;
  strictly : forall f g, (forall a, domain a -> f a < g a) -> op f < op g;
  of_constant : forall k, op (fun _ => k) = k * one }.
Definition Linear {A} (op : (A -> R) -> R) := forall k f g, op (fun a => k * f a + g a) = k * op f + op g.
Section Operators.
  Context {A} {domain : A -> Prop} {op : (A -> R) -> R} {one : R} (M : Monotone domain op one).
  Lemma apply_le f g : (forall a, domain a -> f a <= g a) -> op f <= op g. Proof. apply M. Qed.
  Lemma apply_lt f g : (forall a, domain a -> f a < g a) -> op f < op g. Proof. apply M. Qed.
  Lemma apply_eq f g : (forall a, domain a -> f a = g a) -> op f = op g.
  Proof. intro H. apply Rle_antisym; apply apply_le; intros a Da; rewrite (H a Da); lra. Qed.
  Lemma spread_constant k : op (fun _ => k) = k * one. Proof. apply M. Qed.
  Lemma spread_as f {g v} : op g = v -> (forall a, domain a -> f a = g a) -> op f = v.
  Proof. intros <-. apply apply_eq. Qed.
  Context (L : Linear op).
  Lemma spread_plus {f g u v} : op f = u -> op g = v -> op (fun a => f a + g a) = u + v.
  Proof. intros <- <-. rewrite <- (Rmult_1_l (op f)), <- L. apply apply_eq. intros. ring. Qed.
  Lemma spread_times k f : op (fun a => k * f a) = k * op f.
  Proof. generalize (L k f (fun _ => 0)). rewrite spread_constant, Rmult_0_l, Rplus_0_r. apply eq_trans, apply_eq. intros. ring. Qed.
  Lemma exchange {B} (l : list B) f : op (fun a => total l (f a)) = total l (fun b => op (fun a => f a b)).
  Proof. induction l; simpl; [rewrite spread_constant; ring | now apply spread_plus]. Qed.
End Operators.

Lemma total_linear {A} (l : list A) : Linear (total l). Proof. intros k f g. induction l; simpl; lra. Qed.
Lemma total_app {A} (l m : list A) f : total (l ++ m) f = total l f + total m f. Proof. induction l; simpl; lra. Qed.
Lemma total_map {A B} (g : A -> B) l f : total (map g l) f = total l (fun a => f (g a)). Proof. induction l; simpl; lra. Qed.
Lemma total_le {A} (l : list A) f g : (forall a, In a l -> f a <= g a) -> total l f <= total l g.
Proof. induction l; simpl; intro H; [lra | apply Rplus_le_compat; auto]. Qed.
Lemma total_eq {A} (l : list A) f g : (forall a, In a l -> f a = g a) -> total l f = total l g.
Proof. induction l; simpl; intro H; [lra | f_equal; auto]. Qed.
Lemma total_gap {A} (l : list A) f g b : (forall a, In a l -> f a <= g a) -> In b l -> g b - f b <= total l g - total l f.
Proof.
  intros H B. apply in_split in B as (l1 & l2 & ->). rewrite !total_app. simpl.
  generalize (total_le l1 f g ltac:(auto with datatypes)) (total_le l2 f g ltac:(auto with datatypes)). lra.
Qed.
Lemma total_constant {A} (l : list A) k : total l (fun _ => k) = k * INR (length l).
Proof. induction l; [simpl; lra|]. cbn [length]. rewrite S_INR. simpl. lra. Qed.
Lemma total_monotone {A} (l : list A) domain b n :
  (forall a, In a l <-> domain a) -> domain b -> INR (length l) = n -> Monotone domain (total l) n.
Proof.
  intros E B <-. split; [intros f g H; apply total_le; intros a N; now apply H, E | intros f g H | apply total_constant].
  generalize (H b B) (total_gap l f g b (fun a N => Rlt_le _ _ (H a (proj1 (E a) N))) (proj2 (E b) B)). lra.
Qed.
Lemma size_count {K} : is_size K -> INR (Z.to_nat (Int_part K)) = K.
Proof. intros [W P]. destruct (positive_natural K W P) as (n & -> & _). now rewrite count_INR. Qed.
Lemma over_arms {K} : is_size K -> Monotone (is_arm K) (sum_i K) K.
Proof. intro S. apply (total_monotone _ _ 0 _ (in_arms K) (first_arm S)). unfold arms. now rewrite map_length, seq_length, size_count. Qed.
Lemma over_rounds {T} : is_size T -> Monotone (is_round T) (sum_t T) T.
Proof. intro S. apply (total_monotone _ _ 1 _ (in_rounds T) (first_round S)). unfold rounds. now rewrite map_length, seq_length, size_count. Qed.
Lemma arms_linear K : Linear (sum_i K). Proof. apply total_linear. Qed.
Lemma rounds_linear T : Linear (sum_t T). Proof. apply total_linear. Qed.

Lemma least_of (f : R -> R) l : forall a, let b := fold_left (fun j i => if Rlt_dec (f i) (f j) then i else j) l a in
  In b (a :: l) /\ forall i, In i (a :: l) -> f b <= f i.
Proof.
  induction l as [|x l IH]; intro a; [split; [now left | intros i [<-|[]]; simpl; lra]|].
  cbn [fold_left]. destruct (Rlt_dec (f x) (f a)); [destruct (IH x) as [N H] | destruct (IH a) as [N H]];
    (split; [simpl in *; tauto|]); generalize (H _ (or_introl eq_refl)); intros ? i [<-|[<-|?]]; try lra; apply H; now right.
Qed.
Lemma argmin_is_arm {K} f : is_size K -> is_arm K (argmin_i K f).
Proof. intro S. unfold argmin_i. destruct (least_of f (arms K) 0) as [[<-|N] _]; [now apply first_arm | now apply in_arms]. Qed.
Lemma argmin_least {K} : is_size K -> picks_least K (argmin_i K). Proof. intros S f. now split; [apply argmin_is_arm|]. Qed.
Lemma minimum {K i} f : is_arm K i -> min_i K f <= f i.
Proof. intro A. apply (least_of f (arms K) 0). right. now apply in_arms. Qed.
Lemma least_arm {K} : is_size K -> Monotone (is_arm K) (min_i K) 1.
Proof.
  intro S. split; [| |intro; unfold min_i; ring]; intros f g H;
    generalize (H _ (argmin_is_arm g S)) (minimum f (argmin_is_arm g S)); unfold min_i; lra.
Qed.

Lemma empty_sum f : sum_t 0 f = 0. Proof. unfold sum_t. now rewrite no_rounds. Qed.
Lemma last_summand {T t} f : is_round T t -> sum_t t f = sum_t (t - 1) f + f t.
Proof. intro N. unfold sum_t. rewrite (one_more_round N), total_app. simpl. ring. Qed.
Lemma one_summand {K i} f : is_arm K i -> 0 <= min_i K f -> f i <= sum_i K f.
Proof.
  intros A P. generalize (total_gap (arms K) (fun _ => 0) f i). rewrite total_constant, in_arms. intro G.
  enough (f i - 0 <= sum_i K f - 0 * INR (length (arms K))) by lra.
  apply G; [|easy]. intros a N. apply in_arms in N. generalize (minimum f N). lra.
Qed.
Lemma indicator a b : same a b ^ 2 = same a b. Proof. unfold same. destruct (Req_EM_T a b); lra. Qed.
Lemma sifting i a (f : R -> R) : same i a * f i = same i a * f a. Proof. unfold same. destruct (Req_EM_T i a) as [->|]; lra. Qed.
Lemma picked {K a} f : is_arm K a -> sum_i K (fun i => f i * same a i) = f a.
Proof.
  intro A. apply in_arms, in_split in A as (l & m & E).
  assert (N : NoDup (arms K)) by (apply FinFun.Injective_map_NoDup; [exact INR_eq | apply seq_NoDup]).
  unfold sum_i. rewrite E in *. apply NoDup_remove_2 in N. rewrite total_app. simpl.
  rewrite (total_eq l _ (fun _ => 0)), (total_eq m _ (fun _ => 0)), !total_constant;
    intros; unfold same; destruct Req_EM_T; subst; try lra; destruct N; auto with datatypes.
Qed.
Lemma one_arm {K a} : is_arm K a -> sum_i K (fun i => same i a) = 1.
Proof. intro A. rewrite <- (picked (fun _ => 1) A). apply total_eq. intros. unfold same. do 2 destruct Req_EM_T; lra. Qed.
Lemma telescoping_arms {K} (f : R -> R) : is_size K -> sum_i K (fun i => f (i + 1) - f i) = f K - f 0.
Proof.
  intro Size. rewrite <- (size_count Size) at 2. unfold sum_i, arms. induction (Z.to_nat (Int_part K)) as [|n IH]; [simpl; lra|].
  rewrite seq_S, map_app, total_app, IH, S_INR. simpl. lra.
Qed.
Lemma step_function x y : (2 * heaviside x y - 1) * x = Rabs x.
Proof. unfold heaviside, when. generalize (abs_cases x). repeat destruct Rlt_dec; try lra. replace x with 0 by lra. rewrite Rabs_R0. lra. Qed.
Lemma first_branch {z} x y : 0 < z -> when z x y = x. Proof. unfold when. destruct Rlt_dec; lra. Qed.
Lemma second_branch {z} x y : z <= 0 -> when z x y = y. Proof. unfold when. destruct Rlt_dec; lra. Qed.
Lemma upper_set (f : R -> R) level l : (forall i, In i l -> f i <= level) \/
  exists j, In j l /\ level < f j /\ forall i, In i l -> f i <= level \/ f j <= f i.
Proof.
  induction l as [|a l IH]; [now left|]. destruct (Rle_lt_dec (f a) level), IH as [H|(j & ? & ? & H)].
  - left. intros i [<-|]; auto.
  - right. exists j. repeat split; [now right | easy | intros i [<-|]; auto].
  - right. exists a. repeat split; [now left | easy | intros i [<-|]; auto using Rle_refl].
  - right. destruct (Rle_lt_dec (f a) (f j)); [exists a | exists j]; (repeat split; [simpl; auto | easy |]);
      (intros i [<-|N]; [|apply H in N]; lra).
Qed.
Lemma level {K} f : is_size K -> sum_i K (fun i => Rmax (f i - level_i K f) 0) = 1.
Proof.
  intro S. set (n j := sum_i K (fun i => when (f j - f i) 0 1)). set (m j := sum_i K (fun i => when (f j - f i) 0 (f i))).
  set (g j := - ((m j - 1) / n j)). change (level_i K f) with (- min_i K g). set (y := - min_i K g).
  assert (Part : forall j, is_arm K j -> sum_i K (fun i => - y * when (f j - f i) 0 1 + when (f j - f i) 0 (f i)) = 1 - n j * (y + g j) /\ 0 < n j).
  { intros j J. assert (0 < n j).
    { apply Rlt_le_trans with (when (f j - f j) 0 1); [rewrite second_branch; lra|].
      apply (one_summand (fun i => when (f j - f i) 0 1) J). unfold min_i, when. destruct Rlt_dec; lra. }
    rewrite (arms_linear K). fold (n j) (m j). split; [unfold g; field; lra | easy]. }
  apply Rle_antisym.
  - destruct (upper_set f y (arms K)) as [H|(j & J & ? & H)].
    + unfold sum_i. rewrite (total_eq _ _ (fun _ => 0)), total_constant; [lra|]. intros i A. apply Rmax_right. apply H in A. lra.
    + apply in_arms in J. destruct (Part j J) as [E P]. generalize (minimum g J). intro.
      apply Rle_trans with (1 - n j * (y + g j)); [rewrite <- E | unfold y; nra].
      apply total_le. intros i A. apply H in A. unfold when, Rmax. destruct Rlt_dec, Rle_dec; lra.
  - destruct (Part _ (argmin_is_arm g S)) as [E _]. replace (y + g (argmin_i K g)) with 0 in E by (unfold y, min_i; ring).
    rewrite Rmult_0_r, Rminus_0_r in E. rewrite <- E at 1. apply total_le. intros. unfold when, Rmax. destruct Rlt_dec, Rle_dec; lra.
Qed.

Lemma whole_bit b : whole (bit b). Proof. destruct b; apply whole_number. Qed.
Lemma whole_same a b : whole (same a b). Proof. unfold same. destruct Req_EM_T; apply whole_number. Qed.
Lemma whole_heaviside a b : whole (heaviside a b).
Proof. unfold heaviside, when. repeat destruct Rlt_dec; auto using whole_number, whole_minus, whole_same. Qed.
Lemma whole_total {A} (l : list A) f : (forall a, In a l -> whole (f a)) -> whole (total l f).
Proof. induction l; simpl; auto using whole_number, whole_plus. Qed.
Lemma whole_sum_i K f : (forall i, whole i -> whole (f i)) -> whole (sum_i K f).
Proof. intro H. apply whole_total. intros a A. apply in_arms in A. apply H, A. Qed.
Lemma whole_sum_t n f : (forall t, whole t -> whole (f t)) -> whole (sum_t n f).
Proof. intro H. apply whole_total. intros a A. apply in_rounds in A. apply H, A. Qed.
Lemma whole_min_i {K} f : is_size K -> (forall i, whole i -> whole (f i)) -> whole (min_i K f).
Proof. intros S H. apply H, (argmin_is_arm f S). Qed.
Lemma floor_whole {a} : whole a -> floor a = a.
Proof. intro W. generalize (whole_gap _ (whole_minus _ _ W (whole_floor a))) (floor_cases a). lra. Qed.
Lemma bit_square b : bit b ^ 2 = bit b. Proof. destruct b; simpl; lra. Qed.
Ltac integer := lazymatch goal with
  | |- whole (IZR _) => apply whole_number | |- whole (- _) => apply whole_neg; integer
  | |- whole (_ + _) => apply whole_plus; integer | |- whole (_ - _) => apply whole_minus; integer
  | |- whole (_ * _) => apply whole_times; integer | |- whole (Rabs _) => apply whole_abs; integer
  | |- whole (Rmin _ _) => apply whole_min; integer | |- whole (Rmax _ _) => apply whole_max; integer
  | |- whole (floor _) => apply whole_floor | |- whole (ceil _) => apply whole_ceil
  | |- whole (bit _) => apply whole_bit | |- whole (same _ _) => apply whole_same
  | |- whole (heaviside _ _) => apply whole_heaviside | |- whole (vote _ _ _ _) => unfold vote; integer
  | |- whole (leader _ _ _) => apply whole_same | |- whole (max_i _ _) => unfold max_i; integer
  | |- whole (if ?b then _ else _) => destruct b; integer
  | |- whole (sum_i _ _) => apply whole_sum_i; intros; integer | |- whole (sum_t _ _) => apply whole_sum_t; intros; integer
  | S : is_size ?K |- whole (min_i ?K _) => apply (whole_min_i _ S); intros; integer
  | L : picks_least _ ?pick |- whole (?pick ?f) => exact (proj1 (proj1 (L f)))
  | S : is_size ?K |- whole (argmin_i ?K ?f) => exact (proj1 (argmin_is_arm f S))
  | H : is_size ?a |- whole ?a => exact (proj1 H) | H : is_arm _ ?a |- whole ?a => exact (proj1 H)
  | H : is_round _ ?a |- whole ?a => exact (proj1 H)
  | |- _ => solve [auto 3 with integer nocore] end.
